package milter

import (
	"strings"

	wire "github.com/emersion/go-milter"

	"pessimilter/filter"
)

// action is what the MTA is asked to do with a message.
type action string

const (
	deliver    action = "deliver"
	quarantine action = "quarantine"
	reject     action = "reject"
)

// rejection tells a spammer nothing to tune against.
const rejection = "550 5.7.1 Message refused by the content filter"

// maxTaggedSubject is far below the size at which a header is cut on its way in,
// so that a tag never shortens a subject.
const maxTaggedSubject = 64 << 10

// editor asks the MTA for changes, as far as the MTA allows them.
type editor struct {
	*wire.Modifier
	*agreement
}

// reaches reports whether the message is spam with at least that score. 0 means never.
func (o *outcome) reaches(score float64) bool {
	return o.unscanned == "" && o.Verdict == filter.Spam && score != 0 && o.shownScore() >= score
}

// apply answers the end of a message and notes the action in the outcome. An error
// means that the connection is lost.
func (e *editor) apply(m *message, result *outcome) (wire.Response, error) {
	if result.reaches(m.policy.RejectScore) {
		result.action = reject
		return wire.NewResponseStr(byte(wire.ActReplyCode), rejection), nil
	}
	result.action = deliver
	if err := e.removeForged(m.forged); err != nil {
		return nil, err
	}
	if err := e.add(result.headers()...); err != nil {
		return nil, err
	}
	if tag := strings.TrimSpace(m.policy.SubjectTag); tag != "" && result.reaches(m.policy.SubjectTagScore) {
		if err := e.tagSubject(m, tag); err != nil {
			return nil, err
		}
	}
	if result.reaches(m.policy.QuarantineScore) && e.allows(wire.OptQuarantine) {
		result.action = quarantine
		return wire.RespAccept, e.Quarantine("held as spam by pessimilter")
	}
	return wire.RespAccept, nil
}

// removeForged goes from the last header of a name to the first: Postfix renumbers
// after each removal and Sendmail does not, and only this order suits both.
func (e *editor) removeForged(headers []forgedHeader) error {
	if !e.allows(wire.OptChangeHeader) {
		return nil
	}
	for _, h := range headers {
		for index := h.count; index > 0; index-- {
			if err := e.ChangeHeader(index, h.name, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *editor) add(headers ...header) error {
	if !e.allows(wire.OptAddHeader) {
		return nil
	}
	for _, h := range headers {
		if err := e.AddHeader(h.name, h.value); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) tagSubject(m *message, tag string) error {
	subject := strings.TrimLeft(m.subject, " \t\r\n")
	switch {
	case !m.hasSubject:
		return e.add(header{"Subject", tag})
	case strings.HasPrefix(subject, tag), len(subject) > maxTaggedSubject, !e.allows(wire.OptChangeHeader):
		return nil
	}
	return e.ChangeHeader(1, "Subject", tag+" "+subject)
}
