package milter

import (
	"slices"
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
	if err := e.remove(m.forged.removable()); err != nil {
		return nil, err
	}
	for _, h := range result.headers() {
		if err := e.add(h, m.forged.flooded()); err != nil {
			return nil, err
		}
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

// remove goes from the last header to the first: Postfix renumbers after each
// removal and Sendmail does not, and only this order suits both.
func (e *editor) remove(headers []position) error {
	if !e.allows(wire.OptChangeHeader) {
		return nil
	}
	for _, at := range slices.Backward(headers) {
		if err := e.ChangeHeader(at.index, at.name, ""); err != nil {
			return err
		}
	}
	return nil
}

// add puts a header after the others or, where forged ones remain, before them.
func (e *editor) add(h header, first bool) error {
	switch {
	case !e.allows(wire.OptAddHeader):
		return nil
	case first:
		return e.InsertHeader(0, h.name, h.value)
	}
	return e.AddHeader(h.name, h.value)
}

func (e *editor) tagSubject(m *message, tag string) error {
	subject := strings.TrimLeft(m.subject, " \t\r\n")
	switch {
	case !m.hasSubject:
		return e.add(header{"Subject", tag}, false)
	case strings.HasPrefix(subject, tag), len(subject) > maxTaggedSubject, !e.allows(wire.OptChangeHeader):
		return nil
	}
	return e.ChangeHeader(1, "Subject", tag+" "+subject)
}
