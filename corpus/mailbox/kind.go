package mailbox

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// Kind is what the name of a file or folder says about its contents.
type Kind string

const (
	Ordinary    Kind = "mail"
	Junk        Kind = "junk"
	Trash       Kind = "trash"
	Drafts      Kind = "drafts"
	Sent        Kind = "sent mail"
	Bookkeeping Kind = "bookkeeping" // indexes, hidden files, Maildir's tmp, devices: never read
)

var (
	bookkeepingPrefixes = []string{"dovecot-", "dovecot.", "courierimap", "courierpop", "cyrus."}
	bookkeepingSuffixes = []string{".msf", ".sieve", ".svbin", ".lock"}
	bookkeepingNames    = []string{
		"subscriptions", "maildirfolder", "maildirsize", "msgfilterrules.dat", "popstate.dat", "table_of_contents",
		".imap", ".git", ".notmuch",
	}
)

// kindOf classifies an entry of a folder, which may be the top of a Maildir.
func kindOf(name string, mode fs.FileMode, besideCur bool) Kind {
	lower := strings.ToLower(name)
	switch {
	case slices.Contains(bookkeepingNames, lower) && (besideCur || !mode.IsDir() || name[0] == '.'):
		return Bookkeeping
	case mode.IsDir() && besideCur && (name == "tmp" || name == "sieve" || isServerFile(lower)):
		return Bookkeeping
	case mode.IsDir():
		return directoryKind(name)
	case !mode.IsRegular() || name[0] == '.' || isServerFile(lower):
		return Bookkeeping
	}
	if _, flags, ok := strings.Cut(name, ":2,"); ok {
		return flagKind(flags)
	}
	return folderKind(strings.TrimSuffix(strings.TrimSuffix(plainName(name), ".gz"), ".mbox"))
}

func isServerFile(name string) bool {
	return !strings.HasSuffix(name, ".eml") && !strings.Contains(name, ".mbox") &&
		(slices.ContainsFunc(bookkeepingPrefixes, func(p string) bool { return strings.HasPrefix(name, p) }) ||
			slices.ContainsFunc(bookkeepingSuffixes, func(s string) bool { return strings.HasSuffix(name, s) }))
}

func flagKind(maildirFlags string) Kind {
	switch {
	case strings.Contains(maildirFlags, "T"):
		return Trash
	case strings.Contains(maildirFlags, "D"):
		return Drafts
	}
	return Ordinary
}

func holdsMaildirMessages(folder string) bool { return folder == "cur" || folder == "new" }

// inMaildir reports whether path is a Maildir's file, which holds exactly one message.
func inMaildir(path string) bool {
	name := filepath.Base(path)
	return holdsMaildirMessages(filepath.Base(filepath.Dir(path))) && '0' <= name[0] && name[0] <= '9'
}
