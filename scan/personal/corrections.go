package personal

import (
	"fmt"
	"time"

	"pessimilter/corpus/memory"
	"pessimilter/filter"
	"pessimilter/internal/users"
)

const (
	// A campaign is over, or learned by training, long before its sender stops writing.
	copyLife   = 90 * 24 * time.Hour
	senderLife = 2 * 365 * 24 * time.Hour

	// A correction holds for everyone once this many users have made it, and this many for each who disagrees.
	agreeingUsers = 3
)

// Correct returns the notes that make a label count at once. Without a user, the label is the admin's.
func Correct(raw []byte, options filter.Options, spam bool, user string, given time.Time) []memory.Note {
	m := newMail(raw, options, filter.Identify(raw, options))
	notes := []memory.Note{copyNote(m, spam), senderNote(m, spam)}
	notes[0].Expires = given.Add(copyLife)
	notes[1].Expires = given.Add(senderLife)
	for i := range notes {
		notes[i].Owner = memory.Owner(user)
	}
	return notes
}

// opinion is one correction that bears on a message.
type opinion struct {
	spam  bool
	given time.Time
	exact bool // it was made on the very same words
}

func (o opinion) outweighs(other opinion) bool {
	if o.exact != other.exact {
		return o.exact
	}
	return o.given.After(other.given)
}

// opinions holds the weightiest opinion of each owner about one thing.
type opinions struct {
	about   string // such as "this sender"
	byOwner map[memory.Key]opinion
	spam    int // how many of them say so
}

func (o *opinions) add(owner memory.Key, next opinion) {
	last, known := o.byOwner[owner]
	if known && !next.outweighs(last) {
		return
	}
	if o.byOwner == nil {
		o.byOwner = map[memory.Key]opinion{}
	}
	o.byOwner[owner] = next
	if last.spam {
		o.spam--
	}
	if next.spam {
		o.spam++
	}
}

// own returns what the person has said under any name.
func (o *opinions) own(person users.Person) *Finding {
	if len(o.byOwner) == 0 {
		return nil
	}
	var best opinion
	var who string
	for _, name := range person {
		next, found := o.byOwner[memory.Owner(name)]
		if found && (who == "" || next.outweighs(best)) {
			best = next
			who = name
		}
	}
	if who == "" {
		return nil
	}
	return o.finding(who, best.spam, best.given)
}

// shared returns what the admin has said, or else what the users agree on.
func (o *opinions) shared() *Finding {
	if admin, found := o.byOwner[memory.Site]; found {
		return o.finding("the admin", admin.spam, admin.given)
	}
	ham := len(o.byOwner) - o.spam
	most := max(o.spam, ham)
	if most < agreeingUsers*max(1, min(o.spam, ham)) {
		return nil
	}
	return o.finding(fmt.Sprintf("%d users", most), o.spam > ham, time.Time{})
}

func (o *opinions) finding(who string, spam bool, given time.Time) *Finding {
	why := who + " reported " + o.about + " as wanted"
	if spam {
		why = who + " reported " + o.about + " as spam"
	}
	if !given.IsZero() {
		why += " on " + given.Format(time.DateOnly)
	}
	return &Finding{Spam: spam, Why: why}
}

// byCorrections puts the person's own word before that of others, and a message before its sender. But what others
// say of a message comes before the person's trust in its sender, whose account may have been taken over since.
func (c *Case) byCorrections(person users.Person) *Finding {
	if finding := c.copies.own(person); finding != nil {
		return finding
	}
	ownSender := c.ownSenderFinding(person)
	sharedCopy := c.copies.shared()
	switch {
	case ownSender != nil && (ownSender.Spam || sharedCopy == nil):
		return ownSender
	case sharedCopy != nil:
		return sharedCopy
	}
	return c.sharedSenderFinding(person)
}
