package filter

import (
	"bytes"
	"strconv"
)

// readOrigin adds the Message-ID's shape, which tells the program that wrote the
// message, and its time zone. Mail without an ID of its own may get both from the MTA.
func (t *Tokenizer) readOrigin(messageID, date []byte, from domain) {
	_, id, host := splitAddress(messageID)
	local, _, _ := bytes.Cut(id, []byte{'@'})
	if len(id) == 0 || isSendmailID(local) {
		return
	}
	addNamed(&t.builder, "zone:", zoneOf(date), InContext)
	var shape [12]byte
	length := 0
	for i := 0; i < len(local) && length < len(shape); length++ {
		start := i
		var digits, lower, upper bool
		for ; i < len(local) && isAlphanumeric(local[i]); i++ {
			digits, lower, upper = digits || isDigit(local[i]), lower || local[i] >= 'a', upper || isLetter(local[i]) && local[i] < 'a'
		}
		switch {
		case i == start:
			shape[length] = local[i]
			i++
		case lower && upper:
			shape[length] = 'm'
		case upper:
			shape[length] = 'u'
		case lower && digits:
			shape[length] = 'x'
		case lower:
			shape[length] = 'l'
		default:
			shape[length] = '0'
		}
	}
	addNamed(&t.builder, "id:shape=", shape[:length], InContext)
	addNamed(&t.builder, "id:length=", strconv.Itoa(min(len(local), 99)/3*3), InContext)
	switch domain := t.domains.of(host); {
	case domain.name == from.name:
		t.note("id:from-domain")
	case domain.listed:
		t.note("id:other-domain")
	default:
		t.note("id:no-domain")
	}
}

// zoneOf returns what follows the time of day.
func zoneOf(date []byte) []byte {
	afterTime := false
	for word := range bytes.FieldsSeq(date) {
		if afterTime {
			return word
		}
		afterTime = bytes.IndexByte(word, ':') >= 0
	}
	return nil
}

// isSendmailID recognises the ID that Sendmail gives a message without one, after
// the milter has seen it: twelve digits of time, a dot and the queue ID.
func isSendmailID(local []byte) bool {
	time, queueID, _ := bytes.Cut(local, []byte{'.'})
	return len(time) == 12 && len(bytes.Trim(time, "0123456789")) == 0 &&
		len(queueID) >= 8 && len(queueID) <= 16 && bytes.IndexByte(queueID, '.') < 0
}
