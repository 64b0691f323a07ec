package milter

import (
	"net/netip"
	"strings"
)

// message gathers one SMTP transaction.
type message struct {
	policy  *policy // as it was when the message began
	client  netip.Addr
	queueID string
	sender  string
	trusted reason // why the client's mail is not scanned, if so

	recipients, allowed, traps int // how many recipients there are, and how many of them are listed

	forged     forgedHeaders
	subject    string // the first, if hasSubject
	hasSubject bool

	size int64
	text spool
}

func (m *message) begin(server *Server, client netip.Addr) {
	m.policy, m.client = server.policy.Load(), client
	m.text = spool{folder: server.state, limit: int(m.policy.MaxSize)}
	if m.policy.allowsClient(client) {
		m.trusted = allowedNetwork
	}
}

func (m *message) reset() {
	m.text.close()
	*m = message{}
}

func (m *message) setSender(sender string, authenticated bool) {
	m.sender = sender
	if authenticated && m.policy.allowAuthenticated {
		m.trusted = authenticatedUser
	}
}

func (m *message) addRecipient(recipient string) {
	m.recipients++
	if m.policy.allowedRecipients.has(recipient) {
		m.allowed++
	}
	if m.policy.trapRecipients.has(recipient) {
		m.traps++
	}
}

func (m *message) onlyToAllowed() bool { return m.recipients > 0 && m.allowed == m.recipients }

// isTrapMail leaves out bounces: backscatter would teach that every bounce is spam.
func (m *message) isTrapMail() bool {
	return m.recipients > 0 && m.traps == m.recipients && m.sender != ""
}

func (m *message) addHeader(name, value string) {
	if m.forged.note(name) {
		return // it will not be in the delivered message either
	}
	if !m.hasSubject && strings.EqualFold(name, "Subject") {
		m.subject, m.hasSubject = value, true
	}
	m.keep(name)
	m.keep(": ")
	// The body comes with CRLF, but folded headers with bare line feeds.
	for line := range strings.SplitSeq(value, "\n") {
		m.keep(strings.TrimSuffix(line, "\r"))
		m.keep("\r\n")
	}
}

func (m *message) keep(text string) { keepText(m, text) }

func (m *message) addBody(chunk []byte) { keepText(m, chunk) }

func keepText[T string | []byte](m *message, text T) {
	m.size += int64(len(text))
	if m.trusted == "" {
		writeSpool(&m.text, text)
	}
}
