//go:build integration

package test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pessimilter/test/harness"
)

// BenchmarkAddedLatency times whole SMTP sessions of one typical message, by turns
// through an MTA with the milter and through one without, and reports the medians.
func BenchmarkAddedLatency(b *testing.B) {
	raw := []byte(typicalHeaders() + "\n" + prose(10_000, "%s "))
	for _, mta := range mtas {
		for _, network := range []string{"unix", "tcp"} {
			b.Run(mta.name+"/"+network, func(b *testing.B) {
				daemon := harness.NewDaemon(b)
				if network == "tcp" {
					daemon.Socket = tcpSocket(b, "127.0.0.1")
				}
				daemon.Install(tokenModel(b, raw))
				daemon.Start()
				with, without := mta.start(b, harness.MTAOptions{Milter: daemon.Socket}), mta.start(b, harness.MTAOptions{})
				var filtered, plain []time.Duration
				for b.Loop() {
					filtered, plain = append(filtered, timeSession(b, with, raw)), append(plain, timeSession(b, without, raw))
				}
				if scanned := daemon.Metric("pessimilter_scan_seconds_count"); int(scanned) != len(filtered) {
					b.Fatalf("%v of %d messages were scanned", scanned, len(filtered))
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(medianMilliseconds(plain), "plain-ms")
				b.ReportMetric(medianMilliseconds(filtered)-medianMilliseconds(plain), "added-ms")
			})
		}
	}
}

func typicalHeaders() string {
	const relay = "Received: from relay.example.org (relay.example.org [192.0.2.7])\n\tby next.example.org with ESMTPS id 1234; Mon, 2 Mar 2026 10:00:00 +0000\n"
	return strings.Repeat(relay, 5) + strings.Repeat("X-Other: a field that the filter does not read\n", 20) + commonHeaders + "Subject: minutes\n"
}

// timeSession runs from connecting to the reply that accepts the message.
func timeSession(b *testing.B, mta *harness.MTA, raw []byte) time.Duration {
	start := time.Now()
	session := mta.Dial("127.0.0.1")
	id, err := session.Send(raw, user)
	took := time.Since(start)
	harness.Must(b, err)
	harness.Must(b, session.Quit())
	mta.Delivered(id) // so that the delivery does not run into the next timing
	return took
}

func medianMilliseconds(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}
