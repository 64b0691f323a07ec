package milter

import (
	"context"
	"log/slog"
	"math"
	"time"
)

// report logs and counts a finished message. Of the message it logs only the
// envelope sender, which the log handler quotes.
func (s *Server) report(m *message, result *outcome) {
	line := append(make([]slog.Attr, 0, 14), slog.String("queue_id", m.queueID))
	if m.client.IsValid() {
		line = append(line, slog.String("client", m.client.String()))
	}
	const longestAddress = 256
	line = append(line, slog.String("from", m.sender[:min(len(m.sender), longestAddress)]),
		slog.Int("recipients", m.recipients), slog.Int64("size", m.size))

	level := slog.LevelInfo
	if result.unscanned == "" {
		line = append(line, slog.String("verdict", result.Verdict.String()), slog.Float64("score", result.shownScore()),
			slog.String("tests", result.tests()), slog.String("model", result.model))
		s.metrics.verdicts[result.Verdict].Inc()
		s.metrics.known.Observe(result.Known)
		s.metrics.scanTime.Observe(result.took.Seconds())
		s.traffic.Add(time.Now(), result.model, result.Verdict, result.Known)
	} else {
		line = append(line, slog.String("unscanned", string(result.unscanned)))
		s.metrics.unscanned.WithLabelValues(string(result.unscanned)).Inc()
	}
	if result.cut != nil {
		level, line = slog.LevelWarn, append(line, slog.String("truncated", result.cut.Error()))
		s.metrics.truncated.Inc()
	}
	s.metrics.actions.WithLabelValues(string(result.action)).Inc()
	line = append(line, slog.String("action", string(result.action)), slog.Float64("ms", math.Round(result.took.Seconds()*1e5)/100))
	s.log.LogAttrs(context.Background(), level, "message", line...)
}
