package personal

import (
	"strconv"

	"pessimilter/corpus/memory"
	"pessimilter/internal/users"
)

// The value of a note about a sender is one of these bytes.
const (
	wantedSender = 0
	junkSender   = 1
)

// origin is a message's author or its list. What is proven and what is only claimed have different
// keys, so that junking a forgery does not touch the real sender.
type origin struct {
	about    string
	proven   memory.Key
	claimed  memory.Key
	isProven bool
	// personal keeps a report from holding for everyone, since one spam on a list must not close that list to all.
	personal bool
}

// origins has the author before the list, which is the order in which they decide.
func (m *mail) origins() (origins []origin) {
	forged := strconv.FormatBool(m.Forged)
	if m.Address != "" {
		origins = append(origins, origin{
			about:    "mail from this sender",
			proven:   memory.KeyOf("proven sender", m.Address),
			claimed:  memory.KeyOf("claimed sender", m.Address, m.Writer, forged),
			isProven: m.Authenticated,
		})
	}
	if m.List != "" {
		origins = append(origins, origin{
			about:    "mail from this list",
			proven:   memory.KeyOf("proven list", m.List),
			claimed:  memory.KeyOf("claimed list", m.List, forged),
			isProven: m.ListAuthenticated,
			personal: m.Discussion,
		})
	}
	return origins
}

func senderNote(m *mail, spam bool) memory.Note {
	note := memory.Note{Value: []byte{wantedSender}}
	if spam {
		note.Value = []byte{junkSender}
	}
	for _, origin := range m.origins() {
		if origin.isProven {
			note.Keys = append(note.Keys, origin.proven)
		} else {
			note.Keys = append(note.Keys, origin.claimed)
		}
	}
	return note
}

// senderOpinions are those under one key of an origin.
type senderOpinions struct {
	opinions
	origin
}

func opinionsOfSender(notes *memory.Memory, m *mail) (all []senderOpinions) {
	for _, origin := range m.origins() {
		keys := []memory.Key{origin.claimed, origin.proven}
		if origin.isProven {
			keys = keys[1:]
		}
		for _, key := range keys {
			found := opinions{about: origin.about}
			for note := range notes.Find(key) {
				found.add(note.Owner, opinion{spam: note.Value[0] == junkSender, given: note.Given})
			}
			all = append(all, senderOpinions{found, origin})
		}
	}
	return all
}

// decides holds unless the finding would let through a sender who is not proven.
func (s *senderOpinions) decides(finding *Finding) bool {
	return finding != nil && (finding.Spam || s.isProven)
}

func (c *Case) ownSenderFinding(person users.Person) *Finding {
	for _, sender := range c.senders {
		if finding := sender.own(person); sender.decides(finding) {
			return finding
		}
	}
	return nil
}

func (c *Case) sharedSenderFinding(person users.Person) *Finding {
	for _, sender := range c.senders {
		// A rescue cannot let an unproven sender through, but it does lift what others have blocked.
		if sender.personal || sender.own(person) != nil {
			continue
		}
		if finding := sender.shared(); sender.decides(finding) {
			return finding
		}
	}
	return nil
}
