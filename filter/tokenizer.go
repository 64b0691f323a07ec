package filter

import (
	"bytes"

	"pessimilter/filter/htmltext"
	"pessimilter/filter/weburl"
	"pessimilter/filter/words"
	"pessimilter/internal/parts"
)

// maxKeptBuffer is the largest message whose buffers are kept for the next.
const maxKeptBuffer = 1 << 20

// Options are the site's settings that bear on tokens.
type Options struct {
	TrustedAuthServers []string // whose Authentication-Results header counts
	SubjectTag         string   // the tag that we put on spam, and so never read
	// Secrets gives those under which a record of our own checks is believed. If it is nil, none is.
	// It is a function so that mail without a record does not pay for reading them.
	Secrets func() [][]byte
}

// Tokenizer turns messages into Documents. It is not for concurrent use.
type Tokenizer struct {
	builder
	options  Options
	message  parts.Message
	decoder  parts.Decoder
	page     htmltext.Page
	splitter words.Splitter
	domains  weburl.Domains
	text     textSink
	field    fieldSink
	html     pageSink
	tricks   trickCounts
	// identity, if set, takes what Identify would return.
	identity *Identity
	// traceLink, if set, sees where each link leads in the end.
	traceLink func(weburl.URL, weburl.Domain)
	// traceText, if set, sees the text of the body before it is split into words.
	traceText func(text []byte, place Place)

	charset                string // for raw bytes in the header
	author                 string // the From address's domain
	authorPlace, listPlace Place  // of the tokens that name them
	links, linksToAuthor   int    // that are shown
	report, fromDaemon     bool   // the two signs of a bounce
}

// NewTokenizer returns a Tokenizer for a site.
func NewTokenizer(options Options) *Tokenizer {
	t := &Tokenizer{options: options}
	t.text.Tokenizer = t
	return t
}

// Tokenize reads a whole message with any line ends. It cannot fail: what is not
// mail is read as plain text. The Document is valid until the next call.
func (t *Tokenizer) Tokenize(raw []byte, vocabulary Vocabulary) *Document {
	t.reset(vocabulary)
	t.page.StartMessage()
	t.domains.StartMessage()
	t.splitter.Disguises = words.Disguises{}
	t.tricks = trickCounts{}
	t.links = 0
	t.linksToAuthor = 0
	if len(raw) > MaxMessageSize {
		raw = raw[:MaxMessageSize]
		t.document.Signs |= OverLimit
	}
	t.message.Split(withoutByteOrderMark(raw))
	t.charset = t.message.Charset()
	h := parseHeader(t.message.Header)
	t.readAuthentication(&h, raw)
	t.readHeader(&h)
	for i := range t.message.Parts {
		part := &t.message.Parts[i]
		t.describePart(part)
		if part.Shown() {
			t.readPart(part, InText)
		}
	}
	t.noteWhereLinksLead()
	t.noteBounce()
	t.readUnseenParts()
	t.noteTricks()
	// The caller may free the message, so nothing here may point into it.
	t.message.Split(nil)
	t.decoder.Open(&parts.Part{})
	if len(raw) > maxKeptBuffer {
		t.message = parts.Message{}
		t.decoder = parts.Decoder{}
		t.page = htmltext.Page{}
	}
	return &t.document
}

func withoutByteOrderMark(raw []byte) []byte { return bytes.TrimPrefix(raw, []byte("\uFEFF")) }

func (t *Tokenizer) describePart(part *parts.Part) {
	t.report = t.report || part.Type == "message/delivery-status" || part.Type == "message/global-delivery-status"
	addNamed(&t.builder, "mime:", part.Type, InContext)
	if part.Extension != "" {
		addNamed(&t.builder, "attachment:", part.Extension, InContext)
		t.document.Payload = true
	}
	if part.Shown() && part.Charset != "" {
		addNamed(&t.builder, "mime:charset=", part.Charset, InContext)
	}
	if part.Shown() && (part.Encoding == "base64" || part.Encoding == "quoted-printable") {
		addNamed(&t.builder, "mime:encoding=", part.Encoding, InContext)
	}
}

// noteBounce asks for both signs where there is a link, since phishing poses as a bounce too.
func (t *Tokenizer) noteBounce() {
	if t.report && t.fromDaemon || (t.report || t.fromDaemon) && !t.document.Payload {
		t.note("mime:bounce")
		t.document.Signs |= Bounce
	}
}
