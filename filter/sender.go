package filter

import (
	"bytes"
	"strconv"
	"strings"

	"pessimilter/filter/weburl"
	"pessimilter/internal/parts"
)

// The tokens in this file describe the author and its mail service. Unlike an address, they
// carry over to senders that the site has not met, which is most shops and nearly all spammers. Those that
// are only typical of good or bad senders count in the whole message, since they would outweigh a short passage.

func (t *Tokenizer) readAuthor(from mailbox) {
	domain := t.domainOf(from)
	t.author = domain.Name
	t.fromDaemon = isDaemon(from.local) || len(from.address) == 0 && isDaemon(from.identifier())
	shownName := t.decodeField(from.name)
	t.addFirstWords("from-name:", shownName, 6)
	if bytes.ContainsAny(from.local, "0123456789") {
		t.note("author:numbered")
	}
	if domain.Name == "" {
		return
	}
	addNamed(&t.builder, "from:", from.address, t.authorPlace)
	addNamed(&t.builder, "from:", domain.Name, t.authorPlace)
	addNamed(&t.builder, "from-suffix:", domain.Suffix, InContext)
	subdomain := domain.Host[:max(0, len(domain.Host)-len(domain.Name))]
	addNamed(&t.builder, "author:depth=", strconv.Itoa(strings.Count(subdomain, ".")), InWhole)
	if subdomain != "" {
		addNamed(&t.builder, "author:host=", subdomain, InWhole)
	}
	t.describeName(from, shownName, domain)
}

func (t *Tokenizer) describeName(from mailbox, shownName []byte, domain weburl.Domain) {
	if len(from.name) == 0 {
		t.note("author:unnamed")
		return
	}
	if from.name[0] == '"' {
		t.note("author:quoted")
	}
	if _, encoded, found := bytes.Cut(from.name, []byte("=?")); found {
		// An encoded word begins with its character set and one letter for its encoding, as in utf-8?b.
		end := bytes.IndexByte(encoded, '?') + len("?b")
		addNamed(&t.builder, "author:encoding=", encoded[:min(len(encoded), end)], InWhole)
	}
	if match := matchName(shownName, from.local, domain); match != "" {
		addNamed(&t.builder, "author:name-in-", match, InWhole)
	}
}

// matchName says where the shown name is found again in the address. A firm's name is its domain and a
// person's is often the local part, whereas phishing shows a name that has nothing to do with either.
func matchName(name, local []byte, domain weburl.Domain) string {
	const longestName = 128
	words := bytes.FieldsFunc(bytes.ToLower(name[:min(len(name), longestName)]), func(r rune) bool {
		return r < 'a' || r > 'z'
	})
	label, _, _ := bytes.Cut([]byte(strings.ReplaceAll(domain.Name, "-", "")), []byte{'.'})
	hasWordOf := func(text []byte, shortest int) bool {
		for _, word := range words {
			if len(word) >= shortest && bytes.Contains(text, word) {
				return true
			}
		}
		return false
	}
	switch {
	case len(words) == 0:
		return ""
	case bytes.Contains(bytes.Join(words, nil), label):
		return "domain"
	case hasWordOf(label, 4):
		return "part-of-domain"
	case hasWordOf(bytes.ToLower(local), 3):
		return "local"
	}
	return "neither"
}

// readSignature names the service that claims to have signed the message. Whether it did is for
// the checks to say, and so these tokens are trusted no more than the name of a mail program.
func (t *Tokenizer) readSignature(value []byte) {
	for name, content := range signatureTags(value) {
		if parts.IsNamed(name, "s") {
			addNamed(&t.builder, "signature:selector=", content, InContext)
		} else if parts.IsNamed(name, "d") {
			t.noteSigner(t.domains.Of(string(content)).Name)
		}
	}
}

func (t *Tokenizer) noteSigner(domain string) {
	if domain == t.author {
		t.note("signature:of-author")
	} else {
		addNamed(&t.builder, "signature:by=", domain, InContext)
	}
}
