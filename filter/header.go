package filter

import "pessimilter/internal/parts"

// maxField bounds the reading of one header field.
const maxField = 8 << 10

// field is a header on the allow list. Nothing that an MTA, a delivery agent or
// another filter adds is on it, so a message gives the same tokens before and after delivery.
type field uint8

const (
	fieldSubject field = iota
	fieldFrom
	fieldReplyTo
	fieldSender
	fieldTo
	fieldCc
	fieldMessageID
	fieldDate
	fieldMailer
	fieldListID
	fieldInReplyTo
	fieldReferences
	fieldUnsubscribe
	fieldOrganization
	fieldPriority
	fieldImportance
	fieldPrecedence
	fieldAutoSubmitted
	fieldFailedRecipients
	fields
)

func fieldNamed(name []byte) field {
	var lower [24]byte
	if len(name) > len(lower) {
		return fields
	}
	for i, c := range name {
		lower[i] = c | 0x20
	}
	switch string(lower[:len(name)]) {
	case "subject":
		return fieldSubject
	case "from":
		return fieldFrom
	case "reply-to":
		return fieldReplyTo
	case "sender":
		return fieldSender
	case "to":
		return fieldTo
	case "cc":
		return fieldCc
	case "message-id":
		return fieldMessageID
	case "date":
		return fieldDate
	case "x-mailer", "user-agent":
		return fieldMailer
	case "list-id":
		return fieldListID
	case "in-reply-to":
		return fieldInReplyTo
	case "references":
		return fieldReferences
	case "list-unsubscribe":
		return fieldUnsubscribe
	case "organization":
		return fieldOrganization
	case "x-priority":
		return fieldPriority
	case "importance":
		return fieldImportance
	case "precedence":
		return fieldPrecedence
	case "auto-submitted":
		return fieldAutoSubmitted
	case "x-failed-recipients":
		return fieldFailedRecipients
	}
	return fields
}

// maxSignatures is enough for an author, its mail service and a list.
const maxSignatures = 4

// header is what one pass over a message's header finds. Real headers are long, and mostly of no use to us.
type header struct {
	text []byte
	// values holds the first of each allowed field: the one that clients display.
	values     [fields][]byte
	signatures [maxSignatures][]byte // of DKIM
	record     []byte                // the topmost, since the daemon puts its own there

	// These say who the message claims to be from.
	authors  int    // From fields
	author   []byte // the last of them, however long
	list     []byte // the identifier in List-Id
	listPost []byte
}

func parseHeader(text []byte) header {
	h := header{text: text}
	var signatures, records int
	for name, value := range parts.Fields(text) {
		field := fieldNamed(name)
		if field != fields && h.values[field] == nil {
			h.values[field] = value[:min(len(value), maxField)]
		}
		switch {
		case field == fieldFrom:
			h.authors++
			h.author = value
		case field == fieldListID && len(h.list) == 0 && len(value) <= maxField:
			h.list = firstMailbox(value).identifier()
		case parts.IsNamed(name, "List-Post"):
			h.listPost = value
		case parts.IsNamed(name, "DKIM-Signature") && signatures < maxSignatures:
			h.signatures[signatures] = value
			signatures++
		case parts.IsNamed(name, RecordField) && records == 0:
			h.record = value
			records++
		}
	}
	return h
}

// presenceTokens are for the fields whose value says little.
var presenceTokens = [fields]string{
	fieldCc:           "has:cc",
	fieldInReplyTo:    "has:in-reply-to",
	fieldReferences:   "has:references",
	fieldUnsubscribe:  "has:list-unsubscribe",
	fieldOrganization: "has:organization",
}

func (t *Tokenizer) readHeader(h *header) {
	values := &h.values
	t.report = values[fieldFailedRecipients] != nil
	t.readSubject(values[fieldSubject])
	t.readAddresses(values)
	t.readOrigin(values[fieldMessageID], values[fieldDate])
	t.readField("mailer:", values[fieldMailer], 6)
	t.readField("importance:", values[fieldImportance], 1)
	t.readField("precedence:", values[fieldPrecedence], 1)
	t.readField("auto-submitted:", values[fieldAutoSubmitted], 2)
	if priority := values[fieldPriority]; priority != nil {
		addNamed(&t.builder, "priority:", priority[:1], InContext)
	}
	for _, signature := range h.signatures {
		t.readSignature(signature)
	}
	for field, token := range presenceTokens {
		if token != "" && values[field] != nil {
			t.note(token)
		}
	}
}

// readField adds the first words of a field under a prefix.
func (t *Tokenizer) readField(prefix string, value []byte, limit int) {
	t.addFirstWords(prefix, t.decodeField(value), limit)
}

func (t *Tokenizer) addFirstWords(prefix string, text []byte, limit int) {
	t.field = fieldSink{builder: &t.builder, prefix: prefix, room: limit, place: InContext}
	t.splitter.Split(text, &t.field)
}

func (t *Tokenizer) decodeField(value []byte) []byte {
	return parts.DecodeWordsIn(t.charset, value)
}

// fieldSink takes the words of a header field.
type fieldSink struct {
	*builder
	prefix          string
	room            int
	place, overflow Place // of the words within the room, and after it; 0 drops them
}

func (s *fieldSink) Word(word []byte) {
	s.room--
	if s.room >= 0 {
		addNamed(s.builder, s.prefix, word, s.place)
	} else if s.overflow != 0 {
		addNamed(s.builder, s.prefix, word, s.overflow)
	}
}

func (s *fieldSink) Link([]byte)   { s.Word([]byte("http")) }
func (s *fieldSink) Dotted([]byte) {}
func (s *fieldSink) EndLine()      {}
