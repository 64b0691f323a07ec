// Package history describes the record that the daemon keeps of each message, and how records are searched.
// The store keeps them.
package history

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

var (
	// ErrNoRecord says that an ID names no record, or none that is still kept.
	ErrNoRecord = errors.New("no such record in the history")
	// ErrNoText says that there is a record, but no message to explain or to label.
	ErrNoText = errors.New("the message's text is not kept")
)

// ID names a record. It is the record's time in nanoseconds, so that hosts need no common
// counter, and a span of time is a range of IDs.
type ID int64

// IDAt returns the ID of a record that is made at that time.
func IDAt(moment time.Time) ID {
	// Times that an ID cannot hold still make good bounds.
	return ID(max(0, moment.Sub(time.Unix(0, 0))))
}

// Time returns when the record was made.
func (id ID) Time() time.Time { return time.Unix(0, int64(id)) }

func (id ID) String() string { return strconv.FormatInt(int64(id), 36) }

// ParseID reads what String gives, in any letter case.
func ParseID(text string) (ID, error) {
	number, err := strconv.ParseInt(strings.TrimSpace(text), 36, 64)
	if err != nil || number <= 0 {
		return 0, fmt.Errorf("%.40q is not the ID of a record; `pessimilter history` lists those", text)
	}
	return ID(number), nil
}

func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}

// These are the verdicts of records.
const (
	Ham       = "ham"
	Unsure    = "unsure"
	Spam      = "spam"
	Unscanned = "unscanned"
)

// Record says what became of one message. Most of its texts are the sender's, and may hold any character.
// It is stored as JSON, so its keys must keep their meaning.
type Record struct {
	ID   ID        `json:"id,omitzero"`
	Time time.Time `json:"time,omitzero"`
	Host string    `json:"host,omitempty"` // whose daemon saw the message

	QueueID    string   `json:"queue_id,omitempty"`
	Client     string   `json:"client,omitempty"`
	Helo       string   `json:"helo,omitempty"`
	Login      string   `json:"login,omitempty"`
	Sender     string   `json:"sender"`
	Recipients []string `json:"recipients,omitempty"`
	// Users are those to whom aliases led the recipients.
	Users []string `json:"users,omitempty"`
	Size  int64    `json:"size"`

	// These are decoded, and on one line. They are empty for mail whose header is private.
	From      string `json:"from,omitempty"`
	Subject   string `json:"subject,omitempty"`
	MessageID string `json:"message_id,omitempty"`

	// Identity holds the results of SPF, DKIM and DMARC, as in "dmarc=pass header.from=example.org".
	Identity []string `json:"identity,omitempty"`
	DMARC    string   `json:"dmarc,omitempty"`

	Verdict string `json:"verdict"`
	// Unscanned says why there is no verdict, if there is none.
	Unscanned string   `json:"unscanned,omitempty"`
	Score     float64  `json:"score"`
	Tests     []string `json:"tests,omitempty"`
	Why       []string `json:"why,omitempty"`
	Model     string   `json:"model,omitempty"`
	Action    string   `json:"action"`
	Shadow    bool     `json:"shadow,omitempty"`

	HasText bool `json:"has_text,omitempty"`
}

// Entry is a record with the text of its message, which is nil unless that is kept.
type Entry struct {
	Record
	Text Text
}

// Limits say how much history is kept.
type Limits struct {
	Records  time.Duration
	Texts    time.Duration
	MaxBytes int64
}

// Day counts the messages of one day by their verdicts.
type Day struct {
	Date      time.Time // its first moment
	Ham       int
	Unsure    int
	Spam      int
	Unscanned int
}

// Add adds the counts of another span of time.
func (d *Day) Add(other Day) {
	d.Ham += other.Ham
	d.Unsure += other.Unsure
	d.Spam += other.Spam
	d.Unscanned += other.Unscanned
}

// Count counts one message.
func (d *Day) Count(verdict string) {
	switch verdict {
	case Ham:
		d.Ham++
	case Unsure:
		d.Unsure++
	case Spam:
		d.Spam++
	default:
		d.Unscanned++
	}
}
