package filter

import (
	"bytes"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"

	"pessimilter/filter/htmltext"
)

// domain is the part of a host name that someone registered.
type domain struct {
	name, suffix string // "example.co.uk" and "co.uk"
	listed       bool   // the suffix is a real one
}

// domainCache spares the public suffix search, since mail repeats a few hosts.
type domainCache map[string]domain

const (
	maxCachedDomains = 4096
	maxHostLength    = 253
)

func (c *domainCache) of(host []byte) domain {
	host = host[max(0, len(host)-maxHostLength):]
	if found, ok := (*c)[string(host)]; ok {
		return found
	}
	if *c == nil || len(*c) >= maxCachedDomains {
		*c = domainCache{}
	}
	found := registeredDomain(string(host))
	(*c)[string(host)] = found
	return found
}

func registeredDomain(host string) domain {
	host = strings.Trim(strings.ToLower(host), ".")
	if strings.Trim(host, "0123456789.") == "" || host[0] == '[' {
		return domain{name: host, suffix: "[address]"}
	}
	suffix, icann := publicsuffix.PublicSuffix(host)
	owner := strings.TrimSuffix(strings.TrimSuffix(host, suffix), ".")
	return domain{
		name:   host[strings.LastIndexByte(owner, '.')+1:],
		suffix: suffix,
		listed: owner != "" && (icann || strings.Contains(suffix, ".")),
	}
}

// splitLink returns the host that a browser would go to, and what follows it.
func splitLink(url []byte) (host, rest []byte) {
	if at := bytes.Index(url[:min(len(url), 8)], []byte("://")); at >= 0 {
		url = url[at+3:]
	}
	end := bytes.IndexAny(url, `/?#\`)
	if end < 0 {
		end = len(url)
	}
	host = url[bytes.LastIndexByte(url[:end], '@')+1 : end]
	return host[:hostLength(host)], url[end:]
}

func hostLength(text []byte) int {
	for i, c := range text {
		if !isAlphanumeric(c) && c != '.' && c != '-' && c != '_' && c < 0x80 {
			return i
		}
	}
	return len(text)
}

func isLetter(c byte) bool       { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool        { return c >= '0' && c <= '9' }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }

func (t *Tokenizer) readLink(url []byte, place Place) {
	host, rest := splitLink(url)
	domain := t.domains.of(host)
	if place != InHidden {
		t.document.Payload = true
		// One token for each doubling, so that similar counts share most of theirs.
		if t.links++; t.links&(t.links-1) == 0 {
			addNamed(&t.builder, "mime:links=", strconv.Itoa(t.links), InContext)
		}
		if domain.name == t.author {
			t.note("has:link-to-author")
		}
	}
	addNamed(&t.builder, "link:", domain.name, place)
	addNamed(&t.builder, "link-suffix:", domain.suffix, place)

	// Only the first words of a path say what it is; the rest identifies the recipient.
	const maxPathWords, maxPath = 3, 80
	rest = rest[:min(len(rest), maxPath)]
	for start, at, count := 0, 0, 0; at <= len(rest) && count < maxPathWords; at++ {
		if at < len(rest) && isAlphanumeric(rest[at]) {
			continue
		}
		if word := rest[start:at]; len(word) > 2 && len(word) < 16 && !bytes.ContainsAny(word, "0123456789") {
			addNamed(&t.builder, "link-path:", word, place)
			count++
		}
		start = at + 1
	}
}

// namesOtherDomain reports whether a link's text reads as an address that it does not lead to.
func (t *Tokenizer) namesOtherDomain(link htmltext.Link) bool {
	const maxText = 200
	target, _ := splitLink(link.Target)
	for word := range bytes.FieldsSeq(link.Text[:min(len(link.Text), maxText)]) {
		host, _ := splitLink(word)
		if bytes.IndexByte(host, '.') < 0 {
			continue
		}
		if named := t.domains.of(host); named.listed {
			return named.name != t.domains.of(target).name
		}
	}
	return false
}
