// Package personal finds what rules and corrections say of a message for one recipient.
// It also turns rules and corrections into the notes that the store keeps.
package personal

import (
	"pessimilter/corpus/memory"
	"pessimilter/filter"
	"pessimilter/internal/users"
)

// Finding is a verdict that replaces the model's.
type Finding struct {
	Spam   bool
	ByRule bool
	Why    string // a sentence without its full stop
}

// Case holds all that is remembered about one message, so that each of many recipients costs little.
type Case struct {
	senderRules     []matchedRule
	attachmentRules [][]matchedRule // for each attachment
	copies          opinions
	senders         []senderOpinions
}

// Open looks a message up.
func Open(notes *memory.Memory, raw []byte, options filter.Options, likeness *filter.Likeness) *Case {
	m := newMail(raw, options, likeness.Identity)
	return &Case{
		senderRules:     matchSenderRules(notes, m.Identity),
		attachmentRules: matchAttachmentRules(notes, raw),
		copies:          opinionsOfCopies(notes, m, &likeness.Sketch),
		senders:         opinionsOfSender(notes, m),
	}
}

// For returns the finding for a person who gets the message through an address in that domain.
// It is nil if the model's verdict stands.
func (c *Case) For(person users.Person, domain string) *Finding {
	if finding := c.byRules(person, domain); finding != nil {
		return finding
	}
	return c.byCorrections(person)
}
