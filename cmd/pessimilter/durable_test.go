package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
	"time"

	"pessimilter/corpus"
)

// numberedMbox is synthetic mail that compresses badly. Its subjects are the batch and a number.
func numberedMbox(batch, count int) string {
	random := rand.New(rand.NewPCG(uint64(batch), 1))
	var mbox strings.Builder
	for n := range count {
		fmt.Fprintf(&mbox, "From a@example.org Mon Jan  1 10:00:00 2024\nSubject: %d %d\n\n", batch, n)
		for range 40 {
			fmt.Fprintf(&mbox, "%x\n", random.Uint64())
		}
	}
	return mbox.String()
}

func learnCommand(state string, batch, count int) *exec.Cmd {
	command := exec.Command("pessimilter", "--state", state, "learn", "--spam")
	command.Stdin = strings.NewReader(numberedMbox(batch, count))
	return command
}

// wantBatches checks that the store opens, that every message in it is whole and
// labelled, and that the acknowledged batches are complete.
func wantBatches(t *testing.T, state string, acknowledged map[int]int) {
	t.Helper()
	store, err := corpus.Open(t.Context(), corpus.Options{StateDir: state})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	stored, unlabelled := map[int]int{}, 0
	for message, err := range store.Messages(t.Context()) {
		raw, damage := message.Raw(nil)
		var batch int
		_, garbled := fmt.Sscanf(string(raw), "Subject: %d", &batch)
		if err := errors.Join(err, damage, garbled); err != nil {
			t.Fatal(err)
		}
		stored[batch]++
		unlabelled++
	}
	imports, err := store.Imports(t.Context())
	for _, entry := range imports {
		unlabelled -= entry.New
	}
	if err != nil || unlabelled != 0 {
		t.Errorf("%d messages belong to no import (%v)", unlabelled, err)
	}
	for batch, count := range acknowledged {
		if stored[batch] != count {
			t.Errorf("batch %d was acknowledged with %d messages, and has %d", batch, count, stored[batch])
		}
	}
}

func TestKilledLearnLosesNoAcknowledgedLabel(t *testing.T) {
	const bulk = 1200 // several transactions
	begun := time.Now()
	if out, err := learnCommand(t.TempDir(), 0, bulk).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	lifetime, random := time.Since(begun), rand.New(rand.NewPCG(1, 1))
	state, acknowledged, killed := t.TempDir(), map[int]int{}, 0
	for batch := 0; batch < 60; batch += 2 {
		victim, bystander := learnCommand(state, batch, bulk), learnCommand(state, batch+1, 1)
		if err := errors.Join(victim.Start(), bystander.Start()); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.Int64N(int64(lifetime))))
		victim.Process.Kill()
		if victim.Wait() == nil {
			acknowledged[batch] = bulk
		} else {
			killed++
		}
		if err := bystander.Wait(); err != nil {
			t.Fatalf("learn beside a killed one: %v", err)
		}
		acknowledged[batch+1] = 1
	}
	if killed == 0 {
		t.Error("no kill came in time")
	}
	wantBatches(t, state, acknowledged)
}

// A limit on file size stands in for a full disk here; the integration tests fill a real one.
func TestLearnThatCannotWriteFailsForNow(t *testing.T) {
	state, acknowledged := t.TempDir(), map[int]int{}
	for batch := range 100 {
		limited := exec.Command("sh", "-c", `ulimit -f 1000 && exec pessimilter --state "$0" learn --spam`, state)
		limited.Stdin = strings.NewReader(numberedMbox(batch, 100))
		out, err := limited.CombinedOutput()
		if acknowledged[batch] = 100; err == nil {
			continue
		}
		if batch == 0 || limited.ProcessState.ExitCode() != 75 || strings.Contains(string(out), "Learned") {
			t.Fatalf("batch %d: %v: %s", batch, err, out)
		}
		if out, err := learnCommand(state, batch, 100).CombinedOutput(); err != nil {
			t.Fatalf("with room again: %v: %s", err, out)
		}
		wantBatches(t, state, acknowledged)
		return
	}
	t.Fatal("the limit was never reached")
}
