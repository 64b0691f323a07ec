package filter

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"io"
	"mime/quotedprintable"
	"slices"
	"strings"

	"pessimilter/internal/parts"
	"pessimilter/internal/subjecttag"
)

// The daemon writes the results of its checks into the message, so that training and the commands see what it saw:
//
//	X-Pessimilter-Identity: v1 SEAL; spf=pass smtp.mailfrom=example.org; dkim=none; dmarc=none header.from=example.org
//
// The seal is an HMAC, under the site's secret, of those results and of what the message says. So a sender can
// neither make a record nor move one to another message. Records are stored with the mail: a change to what is
// sealed needs a new version, and the old one must still be read.

const (
	// RecordField is the name of the header that holds the record.
	RecordField   = "X-Pessimilter-Identity"
	recordVersion = "v1 "
	sealBytes     = 16
)

// SealRecord returns the value of the record for a message, sealed with the first of the secrets, which must exist.
func (o *Options) SealRecord(raw []byte, results []string) string {
	checks := strings.Join(results, ";\n\t")
	return recordVersion + seal(o.Secrets()[0], []byte(checks), o.digestOf(raw)) + ";\n\t" + checks
}

// record is what a message's header gives as the results of the daemon's own checks. It may be forged.
type record struct {
	seal    []byte
	checks  []byte
	results []authResult
}

// parseRecord returns the zero record for a value that is missing, or of a version that we do not know.
func parseRecord(value []byte) record {
	rest, isKnown := bytes.CutPrefix(value, []byte(recordVersion))
	if !isKnown || len(value) > maxField {
		return record{}
	}
	seal, checks, _ := bytes.Cut(rest, []byte{';'})
	return record{seal: seal, checks: checks, results: parseAuthResults(checks)}
}

// believes reports whether one of the site's daemons wrote the record for this very message.
func (o *Options) believes(r record, raw []byte) bool {
	if len(r.results) == 0 || o.Secrets == nil {
		return false
	}
	digest := o.digestOf(raw)
	return slices.ContainsFunc(o.Secrets(), func(secret []byte) bool {
		return hmac.Equal(r.seal, []byte(seal(secret, r.checks, digest)))
	})
}

func seal(secret, checks, digest []byte) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("record\x00")) // The secret has other uses too.
	mac.Write(digest)
	mac.Write(bytes.Join(bytes.Fields(checks), []byte{' '}))
	return hex.EncodeToString(mac.Sum(nil)[:sealBytes])
}

// digestOf stands for who a message is from and what it says, in a form that delivery and mailboxes leave alone.
// Message-ID and Date are left out, since Sendmail adds them after the daemon has seen the message.
func (o *Options) digestOf(raw []byte) []byte {
	text, body := parts.SplitHeader(raw)
	h := parseHeader(text)
	identity := h.claimedIdentity()
	subject := subjecttag.Strip(parts.DecodeWordsIn("", h.values[fieldSubject]), o.SubjectTag)
	replyTo := bytes.ToLower(firstMailbox(h.values[fieldReplyTo]).address)

	hash := sha256.New()
	for _, field := range [...][]byte{[]byte(identity.Address), []byte(identity.List), replyTo, subject} {
		writeLasting(hash, field)
		hash.Write([]byte{'\n'})
	}
	writeLasting(hash, asDelivered(text, body))
	return hash.Sum(nil)
}

// lasting is 0 for the bytes that change on the way: blanks and line ends, the > with which
// an mbox quotes "From ", and the ! with which Sendmail breaks a long line.
var lasting = func() (table [256]uint8) {
	for c := range table {
		if c > ' ' && c != '>' && c != '!' {
			table[c] = 1
		}
	}
	return table
}()

func writeLasting(hash io.Writer, text []byte) {
	const piece = 2048
	buffer := make([]byte, min(len(text), piece))
	for chunk := range slices.Chunk(text, piece) {
		kept := 0
		for _, c := range chunk {
			buffer[kept] = c
			kept += int(lasting[c])
		}
		hash.Write(buffer[:kept])
	}
}

// asDelivered undoes the transfer encoding of a message that is all plain text, as Sendmail's local mailer does.
func asDelivered(header, body []byte) []byte {
	var isPlain bool
	var decoder io.Reader
	for name, value := range parts.Fields(header) {
		isEncoding := parts.IsNamed(name, "Content-Transfer-Encoding")
		switch {
		case parts.IsNamed(name, "Content-Type"):
			mediaType, _, _ := bytes.Cut(value, []byte{';'})
			isPlain = parts.IsNamed(bytes.TrimSpace(mediaType), "text/plain")
		case isEncoding && parts.IsNamed(value, "base64"):
			decoder = base64.NewDecoder(base64.StdEncoding, bytes.NewReader(body))
		case isEncoding && parts.IsNamed(value, "quoted-printable"):
			decoder = quotedprintable.NewReader(bytes.NewReader(body))
		}
	}
	if !isPlain || decoder == nil || len(body) > maxKeptBuffer {
		return body
	}
	decoded, err := io.ReadAll(decoder)
	if err != nil {
		return body
	}
	return decoded
}

func (r record) has(method, outcome string) bool {
	return slices.ContainsFunc(r.results, func(result authResult) bool {
		return result.method == method && result.outcome == outcome
	})
}

// provesAuthor takes DMARC's word. For a domain without a policy it asks what a relaxed policy would.
func (r record) provesAuthor(author string) bool {
	isAligned := slices.ContainsFunc(r.results, func(result authResult) bool { return result.proves(author) })
	return isAligned && !r.has("dmarc", "fail")
}

// failure returns the record's one token, or "" unless the author is shown to be false.
//
// A pass gives none, and so looks like mail without a record. A site's old ham has no records while its new spam
// does, and any token that honest mail earned would be learned as a sign of spam.
func (r record) failure(author string) string {
	switch {
	case r.has("dmarc", "fail"):
		return "auth:dmarc=fail"
	case r.has("spf", "fail") && r.has("dmarc", "none") && !r.provesAuthor(author):
		return "auth:spf=fail"
	}
	return ""
}
