package filter

import (
	"bytes"
	"strconv"
)

// splitAddress takes the first mailbox of a field apart. Spam breaks the grammar
// too often for a strict parser, and clients display it all the same.
func splitAddress(value []byte) (name, address, host []byte) {
	address = value
	if open := bytes.LastIndexByte(value, '<'); open >= 0 {
		name = value[:open]
		address, _, _ = bytes.Cut(value[open+1:], []byte{'>'})
	} else if before, comment, found := bytes.Cut(value, []byte{'('}); found {
		name, address = comment, before
	}
	address = bytes.TrimSpace(address)
	if at := bytes.LastIndexByte(address, '@'); at >= 0 {
		host = address[at+1:]
		host = host[:hostLength(host)]
	}
	return name, address, host
}

func isDaemon(local []byte) bool {
	const exchange = "microsoftexchange" // followed by a long number
	return bytes.EqualFold(local, []byte("mailer-daemon")) || bytes.EqualFold(local, []byte("postmaster")) ||
		bytes.EqualFold(local[:min(len(local), len(exchange))], []byte(exchange))
}

func (t *Tokenizer) readAddresses(values *[fields][]byte) {
	name, address, host := splitAddress(values[fieldFrom])
	from := t.domains.of(host)
	if len(host) > 0 {
		addNamed(&t.builder, "from:", address, InContext)
		addNamed(&t.builder, "from:", from.name, InContext)
		addNamed(&t.builder, "from-suffix:", from.suffix, InContext)
	}
	local, _, _ := bytes.Cut(address, []byte{'@'})
	t.fromDaemon = isDaemon(local)
	t.author = from.name
	t.readField("from-name:", name, 6)
	switch {
	case len(host) == 0:
	case len(name) == 0:
		t.note("author:unnamed")
	case name[0] == '"':
		t.note("author:quoted")
	}
	if bytes.ContainsAny(local, "0123456789") {
		t.note("author:numbered")
	}

	if values[fieldReplyTo] != nil {
		_, replyAddress, replyHost := splitAddress(values[fieldReplyTo])
		switch reply := t.domains.of(replyHost); {
		case bytes.EqualFold(replyAddress, address):
			t.note("reply:to-author")
		case reply.name == from.name:
			t.note("reply:to-same-domain")
		default:
			t.note("reply:to-other-domain")
			t.document.Payload = true
			addNamed(&t.builder, "reply-to:", reply.name, InContext)
		}
	}
	if _, _, host := splitAddress(values[fieldSender]); len(host) > 0 {
		addNamed(&t.builder, "sender:", t.domains.of(host).name, InContext)
	}
	if _, list, _ := splitAddress(values[fieldListID]); len(list) > 0 {
		addNamed(&t.builder, "list:", list, InContext)
	}
	// Without either field an MTA may add a To of its own, which has no address in it.
	recipients := bytes.Count(values[fieldTo], []byte{'@'}) + bytes.Count(values[fieldCc], []byte{'@'})
	addNamed(&t.builder, "recipients:", strconv.Itoa(min(recipients, 3+recipients/5, 5)), InContext)
	t.readOrigin(values[fieldMessageID], values[fieldDate], from)
}
