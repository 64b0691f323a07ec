package milter

import (
	"fmt"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"pessimilter/filter"
)

type metrics struct {
	registry *prometheus.Registry

	verdicts                  [filter.Spam + 1]prometheus.Counter
	unscanned, actions, traps *prometheus.CounterVec
	truncated, timeouts       prometheus.Counter
	known, scanTime           prometheus.Histogram
}

func newMetrics(s *Server) *metrics {
	const namespace = "pessimilter"
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help})
	}
	// Every value is there from the start, so that an alert on a rate sees the first event.
	counters := func(name, help, label string, values ...string) *prometheus.CounterVec {
		vector := factory.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, []string{label})
		for _, value := range values {
			vector.WithLabelValues(value)
		}
		return vector
	}
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return factory.NewHistogram(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: buckets})
	}
	gauge := func(name, help string, read func() float64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help}, read)
	}

	m := &metrics{
		registry: registry,
		unscanned: counters("unscanned_total", "Messages that passed without a verdict.", "reason", string(authenticatedUser),
			string(allowedNetwork), string(allowedRecipient), string(allowedSender), string(untrained), string(badModel), string(scanFailed)),
		actions:   counters("actions_total", "Messages by what the MTA was asked to do.", "action", string(deliver), string(quarantine), string(reject)),
		traps:     counters("trap_messages_total", "Messages to spam traps.", "result", "learned", "failed", "dropped"),
		truncated: counter("truncated_total", "Messages of which only the start was read."),
		timeouts:  counter("timeouts_total", "Connections closed because the peer stalled."),
		known:     histogram("known_token_share", "Share of a message's tokens that the model knows.", []float64{.2, .4, .6, .7, .8, .9, .95}),
		scanTime:  histogram("scan_seconds", "Time from the end of a message to its verdict.", []float64{.0001, .00025, .001, .0025, .01, .1, 1, 10}),
	}
	verdicts := counters("verdicts_total", "Scanned messages by verdict.", "verdict")
	for verdict := range m.verdicts {
		m.verdicts[verdict] = verdicts.WithLabelValues(filter.Verdict(verdict).String())
	}
	gauge("connections", "Open connections from MTAs.", func() float64 {
		open := 0.0
		s.eachConn(func(*conn) { open++ })
		return open
	})
	gauge("model_loaded", "1 if a model is in use.", func() float64 { return oneIf(s.model.state.Load().model != nil) })
	gauge("model_file_bad", "1 if the model file cannot be loaded.", func() float64 { return oneIf(s.model.state.Load().stale) })
	gauge("model_timestamp_seconds", "When the file of the model in use was written.", func() float64 { return float64(s.model.state.Load().written) })
	return m
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// Monitoring serves /metrics and /healthz.
func (s *Server) Monitoring() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", s.health)
	return mux
}

// health counts an untrained daemon as healthy: that is how every site begins.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	switch state := s.model.state.Load(); {
	case s.stopping.Load():
		http.Error(w, "stopping", http.StatusServiceUnavailable)
	case state.missing == badModel:
		http.Error(w, string(badModel), http.StatusServiceUnavailable)
	case state.model == nil:
		fmt.Fprintln(w, "ok", untrained)
	default:
		fmt.Fprintln(w, "ok model="+state.model.ID())
	}
}
