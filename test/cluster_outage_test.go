//go:build integration

package test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"pessimilter/corpus"
	"pessimilter/filter"
	"pessimilter/test/harness"
	"pessimilter/test/samplemail"
)

func TestThreeHostsTwoTrainersAndADyingDatabase(t *testing.T) {
	c := startCluster(t)
	stopMail := c.keepMailFlowing()
	c.learnSample(1)
	c.killATrainer()
	first := c.raceTrainers(1)
	c.wantAllServing(first)

	// One host learns without pause while the database is killed, and then hangs.
	var acknowledged []string
	var taken, deferred atomic.Int64
	stopLearning := c.repeat(func() {
		text := numberedMail(int(taken.Load() + deferred.Load()))
		switch output, status := c.run(2, text, "learn", "--spam"); status {
		case 0:
			acknowledged = append(acknowledged, text)
			taken.Add(1)
		case 75:
			deferred.Add(1)
		default:
			t.Errorf("learn ended with status %d: %s", status, output)
		}
	})
	waitForMore := func(what string, count *atomic.Int64, more int64) {
		goal := count.Load() + more
		harness.WaitFor(t, what, func() bool { return count.Load() >= goal })
	}
	for _, outage := range []struct{ begin, end func() }{{c.database.Kill, c.database.Restart}, {c.database.Freeze, c.database.Thaw}} {
		waitForMore("labels to be taken", &taken, 5)
		outage.begin()
		waitForMore("learn to fail for now", &deferred, 1)
		stopMail()
		c.hosts[0].Kill()
		c.hosts[0].Start()
		stopMail = c.keepMailFlowing()
		c.wantAllServing(first)
		outage.end()
	}
	waitForMore("labels to be taken again", &taken, 5)
	stopLearning()
	stored := storedMail(t, c.options)
	for _, text := range acknowledged {
		if stored[text] != corpus.Spam {
			t.Errorf("lost %q", text)
		}
	}
	t.Logf("%d labels acknowledged and %d deferred", taken.Load(), deferred.Load())

	c.learnSample(2)
	c.wantAllServing(c.raceTrainers(2))
}

// learnSample learns ham on one host and spam on another.
func (c *cluster) learnSample(seed uint64) {
	folder := harness.Folder(c.t, "")
	harness.Must(c.t, samplemail.Write(folder, samplemail.Options{Ham: 200, Spam: 200, Seed: seed}))
	for host, class := range []string{"ham", "spam"} {
		c.hosts[host].Run("learn", "--"+class, filepath.Join(folder, class))
	}
}

// killATrainer stalls a trainer as it reads the mail, sees that it keeps a second one out, and kills it.
func (c *cluster) killATrainer() {
	ctx := c.t.Context()
	conn, err := pgx.Connect(ctx, c.options.URL)
	harness.Must(c.t, err)
	defer conn.Close(ctx)
	waitForLocks := func(what, condition string, present bool) {
		harness.WaitFor(c.t, what, func() (found bool) {
			harness.Must(c.t, conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_locks WHERE "+condition+")").Scan(&found))
			return found == present
		})
	}
	_, err = conn.Exec(ctx, "BEGIN; LOCK TABLE bodies")
	harness.Must(c.t, err)
	victim := exec.Command(harness.Binary(), "train", "--config", c.hosts[0].ConfigFile())
	harness.Must(c.t, victim.Start())
	waitForLocks("the trainer to stall", "NOT granted", true)
	if output, _ := c.run(1, "", "train"); !strings.Contains(output, corpus.ErrTrainerBusy.Error()) {
		c.t.Errorf("a second trainer said: %s", output)
	}
	victim.Process.Kill()
	victim.Wait()
	_, err = conn.Exec(ctx, "ROLLBACK")
	harness.Must(c.t, err)
	waitForLocks("the dead trainer's lock to be freed", "locktype = 'advisory'", false)
}

// raceTrainers starts two at once. They must bring the history to the given length, and it returns the live model.
func (c *cluster) raceTrainers(wantModels int) (modelID string) {
	var trainers sync.WaitGroup
	outputs := make([]string, 2)
	for host := range outputs {
		trainers.Go(func() {
			output, status := c.run(host, "", "train")
			if outputs[host] = output; status != 0 && !strings.Contains(output, corpus.ErrTrainerBusy.Error()) {
				c.t.Errorf("the trainer on host %d ended with status %d: %s", host, status, output)
			}
		})
	}
	trainers.Wait()
	store, err := corpus.Open(c.t.Context(), c.options)
	harness.Must(c.t, err)
	defer store.Close()
	history, err := store.History(c.t.Context())
	harness.Must(c.t, err)
	live, _ := history.Live(corpus.Versions{Tokenizer: filter.TokenizerVersion, Format: filter.ModelFormat})
	announced := slices.ContainsFunc(outputs, func(output string) bool { return strings.Contains(output, live.ID) })
	if len(history.Models) != wantModels || !announced {
		c.t.Fatalf("the store has %d models, want %d; the trainers said %q", len(history.Models), wantModels, outputs)
	}
	return live.ID
}
