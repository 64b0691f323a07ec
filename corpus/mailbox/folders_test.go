package mailbox

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestFolderNames(t *testing.T) {
	for want, names := range map[Kind][]string{
		Junk: {".Skr&AOQ-ppost", ".&BB0ENQQ2BDUEOwQwBEIENQQ7BEwEPQQwBE8- &BD8EPgRHBEIEMA-", ".&j,dg0TDhMPww6w-", ".&BCEEHwQQBBw-",
			".Skräppost", ".Old Spam", ".INBOX.learn-spam", "Junk-Mail", ".Spam2019"},
		Trash:    {".Gel&APY-schte Objekte", ".&AMk-l&AOk-ments supprim&AOk-s", ".Trash.old spam"},
		Drafts:   {".&BCcENQRABD0EPgQyBDgEOgQ4-"},
		Sent:     {".Wys&AUI-ane"},
		Ordinary: {".Not Spam", ".non-spam", ".Lists.spamassassin-users", ".R&-D", ".Q&A-old", ".Cabinet"},
	} {
		for _, name := range names {
			if got := kindOf(name, fs.ModeDir, true); got != want {
				t.Errorf("%s holds %s, want %s", name, got, want)
			}
		}
	}
	for name, want := range map[string]Kind{"Ind&AOk-sirables": Junk, "spam-report.eml": Ordinary} {
		if got := kindOf(name, 0, false); got != want {
			t.Errorf("the file %s holds %s, want %s", name, got, want)
		}
	}
}

func TestSieveScriptKnowsTheSameJunkAndTrash(t *testing.T) {
	script, err := os.ReadFile("../../packaging/dovecot/learn-ham.sieve")
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range []Kind{Junk, Trash} {
		for _, name := range specialFolders[kind] {
			if !regexp.MustCompile(`[(|]` + name + `[|)]`).Match(script) {
				t.Errorf("the script lacks %q", name)
			}
		}
	}
}

func FuzzPlainName(f *testing.F) {
	f.Add(".Entw&APw-rfe.&2D0-&A-")
	f.Fuzz(func(t *testing.T, name string) {
		if got := plainName("Junk." + name); !strings.HasPrefix(got, "junk.") {
			t.Errorf("%q became %q", name, got)
		}
	})
}
