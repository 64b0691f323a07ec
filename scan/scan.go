package scan

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"pessimilter/filter"
)

// Scan finds the outcome of a message that has arrived whole, and releases its text.
// The listener should call Report once it has acted on the outcome.
func (s *Service) Scan(m *Message) Outcome {
	contacts := s.contactsIn(m)
	if m.trusted != "" {
		s.contacts.offer(contacts)
		return Outcome{Unscanned: m.trusted, Action: Deliver}
	}
	start := time.Now()
	m.awaitLookups()
	leave := s.lanes.enter(m.text.len())
	defer leave()
	// This runs first, so that the text is gone before the next message enters the lane.
	defer m.text.close()

	outcome, err := s.examine(m)
	if err != nil {
		outcome = Outcome{Unscanned: ScanFailed, Cut: m.text.cut}
		s.log.Error("the scan failed; the message goes through", "queue_id", m.QueueID, "error", err)
	}
	if outcome.Unscanned == "" && m.KeepsForgedHeaders {
		condemnFlood(&outcome)
	}
	m.policy.chooseAction(&outcome, m.Recipients)
	if outcome.Verdict != filter.Spam {
		s.contacts.offer(contacts)
	}
	if err := s.noteText(m, &outcome); err != nil {
		s.log.Error("the message's record is incomplete", "queue_id", m.QueueID, "error", err)
	}
	outcome.IdentityHeaders = m.identityHeaders
	outcome.Took = time.Since(start)
	return outcome
}

// examine finds the verdict, or the reason why the message gets none.
func (s *Service) examine(m *Message) (outcome Outcome, err error) {
	// A disk error under the mapped spool file becomes a panic, and that an error.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer recoverInto(&err)

	raw, err := m.checkedText()
	if err != nil {
		return Outcome{}, fmt.Errorf("cannot read the spooled message: %w", err)
	}
	m.raw = raw
	cut := m.text.cut
	if m.policy.allowsSender(raw) {
		return Outcome{Unscanned: AllowedSender, Cut: cut}, nil
	}
	if m.isTrapMail() && cut == nil {
		s.traps.offer(m.QueueID, raw)
	}
	if m.onlyTo(m.policy.allowedRecipients) {
		return Outcome{Unscanned: AllowedRecipient, Cut: cut}, nil
	}
	return m.policy.hear(s.model.state.Load(), s.memory.Load(), raw, cut, m.Recipients), nil
}

// judge gives the model's verdict on a text, and fills the likeness unless that is nil.
func (p *policy) judge(model *filter.Model, raw []byte, cut error, likeness *filter.Likeness) Outcome {
	// The scanner of a large message is not reused, since it would keep large buffers.
	var idle chan *filter.Scanner
	if len(raw) < memoryLimit {
		idle = p.scanners
	}
	var scanner *filter.Scanner
	select {
	case scanner = <-idle:
	default:
		scanner = filter.NewScanner(p.options)
	}
	result := scanner.JudgeAndDescribe(model, raw, likeness)
	// This is not deferred, because a panic may have left the scanner unsound.
	select {
	case idle <- scanner:
	default:
	}
	return scored(result, model, cut)
}

func scored(result filter.Result, model *filter.Model, cut error) Outcome {
	outcome := Outcome{Result: result, Model: model.ID(), Cut: cut}
	if cut == errTooLong && !slices.Contains(outcome.Tests, testOverLimit) {
		outcome.addTest(testOverLimit)
	}
	if cut != nil {
		outcome.addTest(testTruncated)
	}
	return outcome
}

// condemnFlood makes spam of a message that keeps some forged headers, so that
// they gain its sender nothing. Honest mail has a handful at most.
func condemnFlood(outcome *Outcome) {
	outcome.Verdict = filter.Spam
	outcome.Score = max(outcome.Score, filter.Threshold)
	outcome.addTest(testForgedFlood)
}

// recoverInto, when deferred, turns a panic into an error.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
