package scan

import (
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"pessimilter/corpus/history"
	"pessimilter/filter"
	"pessimilter/internal/parts"
)

var hostName = sync.OnceValue(func() string {
	name, _ := os.Hostname() // A record is of use without it.
	return name
})

func (s *Service) records(m *Message) bool {
	return s.history.sink != nil && m.policy.settings.History.Keep > 0
}

// noteText takes what the history needs from a message's text, before that is released.
// Of a user's own mail, and of mail to those who have opted out, it takes nothing.
func (s *Service) noteText(m *Message, outcome *Outcome) (err error) {
	raw := m.raw
	m.raw = nil
	if !s.records(m) || m.Login != "" || outcome.Unscanned == AllowedRecipient {
		return nil
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer recoverInto(&err)

	summary := parts.Summarize(raw[:min(len(raw), maxRecordedHeader)])
	m.entry.From = clip(summary.From)
	m.entry.Subject = clip(summary.Subject)
	m.entry.MessageID = clip(summary.MessageID)

	isDoubted := outcome.Unscanned == "" && outcome.Verdict != filter.Ham
	isWhole := outcome.Cut == nil && len(raw) <= maxKeptText
	if !isDoubted || !isWhole || m.policy.settings.History.KeepText == 0 {
		return nil
	}
	// Packed at once, the text is still in the processor's cache, and waits in a third of the memory.
	text := history.Pack(raw)
	size := int64(len(text))
	if !s.history.textRoom.TryAcquire(size) {
		s.metrics.history.WithLabelValues(textDropped).Inc()
		return nil
	}
	m.releaseText = func() { s.history.textRoom.Release(size) }
	m.entry.Text = text
	return nil
}

// record hands a finished message to the history.
func (s *Service) record(m *Message, outcome *Outcome) {
	if !s.records(m) {
		return
	}
	entry := m.entry
	entry.Host = hostName()
	entry.QueueID = clip(m.QueueID)
	if m.Client.IsValid() {
		entry.Client = m.Client.Unmap().String()
	}
	entry.Helo = clip(m.Helo)
	entry.Login = clip(m.Login)
	entry.Sender = clip(m.Sender)
	// Whom users write to is kept only as hashes, for correspondents.
	if m.Login == "" {
		for _, recipient := range m.Recipients[:min(len(m.Recipients), maxRecordedNames)] {
			entry.Recipients = append(entry.Recipients, clip(recipient))
		}
		entry.Why = outcome.Why
	}
	entry.Users = m.policy.usersBehind(entry.Recipients)
	entry.Size = m.size
	entry.DMARC = m.dmarc
	entry.Action = string(outcome.Action)
	entry.Shadow = outcome.Shadow
	entry.Verdict = history.Unscanned
	entry.Unscanned = string(outcome.Unscanned)
	if outcome.Unscanned == "" {
		entry.Verdict = outcome.Verdict.String()
		entry.Score = outcome.ShownScore()
		entry.Tests = slices.Clone(outcome.Tests)
		entry.Model = outcome.Model
	}
	// From here on, the queue gives the text's room back.
	m.entry = history.Entry{}
	m.releaseText = nil
	s.history.offer(entry)
}

// usersBehind returns those who get mail through aliases, so that their names find it and erase it.
func (p *policy) usersBehind(recipients []string) (names []string) {
	for _, recipient := range recipients {
		for _, person := range p.users().Resolve(recipient) {
			if person[0] != p.users().Fold(recipient) && len(names) < maxRecordedNames {
				names = append(names, clip(person[0]))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// clip returns a bounded copy, which keeps no larger buffer alive.
func clip(text string) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxRecordedField)], "\uFFFD"))
}
