# Runs when a message is taken out of Junk. Throwing it away, or filing it as junk
# under another name, does not make it ham.
require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment", "variables", "regex", "special-use"];

if environment :matches "imap.mailbox" "*" {
	set "mailbox" "${1}";
}

if anyof (specialuse_exists "${mailbox}" "\\Trash", specialuse_exists "${mailbox}" "\\Junk") {
	stop;
}

# Many clients make folders of their own and mark none. These names count at any
# level, as in INBOX.Trash or Trash/2020.
if string :regex :comparator "i;ascii-casemap" "${mailbox}" [
	"(^|[./])(trash|bin|deleted|deleted items|deleted messages|expunged)([./]|$)",
	"(^|[./])(papierkorb|gelöschte elemente|gelöschte objekte|corbeille|Éléments supprimés|éléments supprimés)([./]|$)",
	"(^|[./])(papelera|elementos eliminados|cestino|posta eliminata|prullenbak|verwijderde items)([./]|$)",
	"(^|[./])(lixeira|itens excluídos|kosz|Корзина|корзина|Удаленные|ゴミ箱|已删除邮件)([./]|$)",
	"(^|[./])(junk|spam|junk e-mail|junk email|junk mail|junkmail|junk-e-mail|bulk mail|quarantine)([./]|$)",
	"(^|[./])(spamverdacht|courrier indésirable|indésirables|pourriel|correo no deseado)([./]|$)",
	"(^|[./])(posta indesiderata|ongewenste e-mail|Спам|спам)([./]|$)"
] {
	stop;
}

pipe :copy :try "pessimilter" ["ham"];
