//go:build integration

package harness

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

const postfixMain = `compatibility_level = 3.6
queue_directory = FOLDER/spool
data_directory = FOLDER/data
maillog_file = FOLDER/log
maillog_file_prefixes = FOLDER
myhostname = ` + HostName + `
mydestination =
inet_interfaces = 127.0.0.1, [::1]
inet_protocols = all
mynetworks = 127.0.0.0/8 [::1]/128
smtpd_relay_restrictions = reject_unauth_destination
smtpd_peername_lookup = no
smtpd_sasl_auth_enable = yes
smtpd_sasl_local_domain = $myhostname
smtpd_error_sleep_time = 0
local_header_rewrite_clients =
alias_maps =
alias_database =
default_transport = error:no outward mail
relay_transport = error:no outward mail
virtual_mailbox_domains = example.test
virtual_mailbox_base = FOLDER/mail
virtual_mailbox_maps = static:box/
virtual_uid_maps = static:65534
virtual_gid_maps = static:65534
message_size_limit = 50000000
enable_long_queue_ids = yes
in_flow_delay = 0
smtpd_milters = MILTER
non_smtpd_milters = $smtpd_milters
milter_default_action = tempfail
`

const postfixMaster = `PORT inet n - CHROOT - - smtpd
pickup unix n - CHROOT 60 1 pickup
cleanup unix n - CHROOT - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
proxymap unix - - n - - proxymap
error unix - - n - - error
retry unix - - n - - error
virtual unix - n n - - virtual
anvil unix - - n - 1 anvil
showq unix n - n - - showq
postlog unix-dgram n - n - 1 postlogd
`

// StartPostfix starts the installed Postfix with a configuration and a queue of its own.
func StartPostfix(t testing.TB, options MTAOptions) *MTA {
	t.Helper()
	m := newMTA(t)
	m.startPostfix(m.path("spool"), "n", options)
	return m
}

// StartChrootedPostfix starts Postfix as Debian does: chrooted to /var/spool/postfix,
// which the caller has replaced with a private folder.
func StartChrootedPostfix(t testing.TB, options MTAOptions) *MTA {
	t.Helper()
	m := newMTA(t)
	m.startPostfix("/var/spool/postfix", "y", options)
	return m
}

func (m *MTA) startPostfix(queue, chroot string, options MTAOptions) {
	t := m.t
	t.Helper()
	fill := strings.NewReplacer("FOLDER/spool", queue, "FOLDER", m.Folder, "MILTER", options.Milter.String(), "PORT", m.Port, "CHROOT", chroot)
	for name, text := range map[string]string{"etc/main.cf": fill.Replace(postfixMain) + options.Extra + "\n", "etc/master.cf": fill.Replace(postfixMaster)} {
		WriteFile(t, m.path(name), text)
		// Postfix waits for a file that has just been written to settle.
		Must(t, os.Chtimes(m.path(name), time.Time{}, time.Now().Add(-time.Minute)))
	}
	Must(t, os.MkdirAll(queue, 0o755))
	Run(t, "install", "-d", "-o", "postfix", m.path("data"))
	Run(t, "postfix", "-c", m.path("etc"), "start")
	t.Cleanup(func() { Run(t, "postfix", "-c", m.path("etc"), "abort") })
	m.waitUntilListening()
	m.submit = func(recipient string, raw []byte) *exec.Cmd {
		command := exec.Command("/usr/sbin/sendmail", "-C", m.path("etc"), "-i", recipient)
		command.Stdin = bytes.NewReader(raw)
		return command
	}
}
