package milter

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"golang.org/x/sync/semaphore"

	"pessimilter/filter"
)

// reason says why a message has no verdict. It appears in headers, logs and metrics.
type reason string

const (
	authenticatedUser reason = "authenticated"
	allowedNetwork    reason = "allowed-network"
	allowedRecipient  reason = "allowed-recipient"
	allowedSender     reason = "allowed-sender"
	untrained         reason = "untrained"
	badModel          reason = "bad-model"
	scanFailed        reason = "error"
)

// outcome is what became of one message.
type outcome struct {
	unscanned reason // if empty, Result and model are set
	filter.Result
	model  string
	action action
	cut    error // why only the start of the message was read
	took   time.Duration
}

// lanes bound the bytes of spooled mail that are scanned at once, and with them the
// memory. Mail that fits in memory needs no lane, and the usual attachment does not
// queue behind the largest.
type lanes struct{ medium, large *semaphore.Weighted }

const (
	mediumMessage = 4 << 20
	mediumLane    = 2 * mediumMessage
	largeLane     = 32 << 20 // a message that is larger still has the lane to itself
)

func newLanes() lanes {
	return lanes{semaphore.NewWeighted(mediumLane), semaphore.NewWeighted(largeLane)}
}

func (l lanes) enter(size int) (leave func()) {
	lane, weight := l.medium, int64(min(size, largeLane))
	if size > mediumMessage {
		lane = l.large
	}
	lane.Acquire(context.Background(), weight) // fails only when its context ends
	return func() { lane.Release(weight) }
}

// examine finds the verdict on a whole message, or the reason why it has none.
func (s *Server) examine(m *message) outcome {
	result := outcome{unscanned: m.trusted}
	if m.trusted != "" {
		return result
	}
	start := time.Now()
	if m.text.onDisk() {
		defer s.lanes.enter(m.text.len())()
	}
	defer m.text.close() // before the next message enters the lane
	if err := s.scan(m, &result); err != nil {
		result.unscanned = scanFailed
		s.log.Error("the scan failed; the message goes through", "queue_id", m.queueID, "error", err)
	}
	if result.unscanned == "" && m.forged.flooded() {
		result.Result = condemnFlood(result.Result)
	}
	result.took = time.Since(start)
	return result
}

func (s *Server) scan(m *message, result *outcome) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // a disk error under a mapped file
	defer recoverInto(&err)
	raw, err := m.text.bytes()
	if err != nil {
		return fmt.Errorf("cannot read the spooled message: %w", err)
	}
	result.cut = m.text.cut
	if m.policy.allowsSender(raw) {
		result.unscanned = allowedSender
		return nil
	}
	if m.isTrapMail() && result.cut == nil {
		s.traps.offer(m.queueID, raw)
	}
	state := s.model.state.Load()
	switch {
	case m.onlyToAllowed():
		result.unscanned = allowedRecipient
	case state.model == nil:
		result.unscanned = state.missing
	case m.text.onDisk():
		// Not pooled: this scanner would keep large buffers, and pointers into the mapping.
		result.Result, result.model = filter.NewScanner(m.policy.options).Judge(state.model, raw), state.model.ID()
	default:
		scanner := m.policy.scanners.Get().(*filter.Scanner)
		result.Result, result.model = scanner.Judge(state.model, raw), state.model.ID()
		m.policy.scanners.Put(scanner) // not reached after a panic, which may have left it unsound
	}
	return nil
}

// recoverInto, when deferred, turns a panic into an error.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}
