package mailbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/mail"
)

// maxForwardDepth is far more than the multiparts that any client puts round an attachment.
const maxForwardDepth = 20

// Attached returns the messages that were forwarded as attachments of m. What is
// attached to those in turn stays inside them.
func (m Message) Attached() ([]Message, error) {
	var found []Message
	wrapper, err := message.Read(bytes.NewReader(m.Raw))
	if readable(err) {
		err = wrapper.Walk(func(path []int, part *message.Entity, _ error) error {
			if len(path) > maxForwardDepth {
				return fmt.Errorf("parts are nested more than %d deep", maxForwardDepth)
			}
			if !isAttachedMessage(part.Header) {
				return nil
			}
			raw, err := io.ReadAll(part.Body)
			if err != nil {
				return err
			}
			inner := Message{Path: fmt.Sprintf("%s#%d", m.Path, len(found)+1), modified: m.Arrival().Time}
			if startsEnvelope(raw) {
				_, raw, _ = bytes.Cut(raw, []byte("\n"))
			}
			inner.setRaw(raw)
			found = append(found, inner)
			return nil
		})
	}
	if err != nil {
		return nil, failure(m.Path, fmt.Errorf("cannot take out the attachments: %s", Printable(err.Error())))
	}
	if len(found) == 0 {
		return nil, failure(m.Path, errors.New(`no message is attached; ask for it to be sent with "Forward as attachment"`))
	}
	return found, nil
}

func readable(err error) bool {
	return err == nil || message.IsUnknownCharset(err) || message.IsUnknownEncoding(err)
}

func isAttachedMessage(header message.Header) bool {
	mediaType, _, _ := header.ContentType()
	filename, _ := (&mail.AttachmentHeader{Header: header}).Filename()
	return mediaType == "message/rfc822" || mediaType == "message/global" ||
		!strings.HasPrefix(mediaType, "multipart/") && strings.HasSuffix(strings.ToLower(filename), ".eml")
}
