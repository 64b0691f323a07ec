package scan

import (
	"slices"
	"time"

	"pessimilter/corpus/memory"
	"pessimilter/filter"
	"pessimilter/internal/parts"
	"pessimilter/internal/users"
	"pessimilter/scan/correspondent"
)

// farPast is the score from which even a correspondent's mail is flagged, since accounts get stolen.
// On later mail of two training corpora no ham came near it, and 40 to 50% of spam reached it.
const farPast = 2 * filter.Threshold

// byCorrespondence spares a real reply to the person, and authenticated mail from someone the person wrote to.
func (h *hearing) byCorrespondence(person users.Person) Outcome {
	outcome := h.byModel
	isDoubted := outcome.Unscanned == "" && outcome.Verdict != filter.Ham
	if !isDoubted || len(person) == 0 || h.policy.settings.Correspondents.Remember == 0 {
		return outcome
	}
	if h.incoming == nil {
		header, body := parts.SplitHeader(h.raw)
		h.incoming = correspondent.NewIncoming(h.memory, header, h.likeness.Identity, h.policy.users())
		if slices.Contains(outcome.Tests, filter.Bounce.Names()[0]) {
			h.incoming.AddReturned(body)
		}
	}
	tie := h.incoming.TieTo(person)
	switch {
	case tie == nil:
		return outcome
	case outcome.Score >= farPast:
		outcome.Why = []string{tie.Why + ", but its content is far past the threshold"}
		return outcome
	case tie.IsReply:
		return outcome.asHam(testReply, tie.Why)
	}
	return outcome.asHam(testCorrespondent, tie.Why)
}

func (m *Message) makesContacts() bool {
	return m.Login != "" && m.policy.settings.Correspondents.Remember > 0
}

// contactsIn returns what a user's own message adds to the memory of whom that user writes to.
func (s *Service) contactsIn(m *Message) []memory.Contact {
	if !m.makesContacts() {
		return nil
	}
	header, _ := parts.SplitHeader(m.text.start(maxOutgoingHeader))
	sent := correspondent.Outgoing{Login: m.Login, Sender: m.Sender, Recipients: m.Recipients, Header: header}
	life := time.Duration(m.policy.settings.Correspondents.Remember)
	return slices.DeleteFunc(sent.Contacts(m.policy.users(), life), func(contact memory.Contact) bool {
		expires, _ := s.memory.Load().Contact(contact.User, contact.Name)
		return contact.Expires.Sub(expires) < min(contactRenewal, life/10)
	})
}
