//go:build integration

package corpus

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"pessimilter/corpus/history"
	"pessimilter/corpus/memory"
	"pessimilter/test/postgres"
)

func TestPostgreSQL(t *testing.T) {
	server := postgres.Start(t)
	runSuite(t, func(*testing.T) Options { return Options{URL: server.URL("admin", server.NewDatabase())} })
}

func TestPostgreSQLBehindPgBouncer(t *testing.T) {
	server := postgres.Start(t)
	pooler := server.StartPooler()
	empty := func(*testing.T) Options { return Options{URL: pooler.URL(server.NewDatabase())} }
	runSuite(t, empty)

	// There are more learners than connections to the server, and a trainer keeps one of those.
	options := empty(t)
	trainer := open(t, options)
	check(t, trainer.LockTrainer(t.Context()))
	var group sync.WaitGroup
	want := map[int]Class{}
	for n := range 80 {
		want[n] = Spam
		group.Go(func() {
			f := open(t, options)
			if err := f.Learn(t.Context(), Label{Class: Spam, Source: "test"}, mail(n), arrival(n)); err != nil {
				t.Error(err)
			}
			if err := f.LockTrainer(t.Context()); !errors.Is(err, ErrTrainerBusy) {
				t.Errorf("a second trainer got %v", err)
			}
		})
	}
	group.Wait()
	trainer.want(want)
	check(t, trainer.publish("a", Versions{}))
	trainer.UnlockTrainer()
	check(t, open(t, options).LockTrainer(t.Context()))
}

func wantUnavailable(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, ErrUnavailable) || strings.Contains(err.Error(), postgres.Password) {
		t.Fatalf("got %v, want a temporary failure without the password", err)
	}
}

func TestPostgreSQLHangsDiesAndRecovers(t *testing.T) {
	server := postgres.Start(t)
	options := Options{URL: server.URL("admin", server.NewDatabase()), Timeout: 2 * time.Second}
	f, trainer := open(t, options), open(t, options)
	f.learn(Ham, 1)
	check(t, trainer.LockTrainer(t.Context()))
	failsForNow := func() {
		t.Helper()
		wantUnavailable(t, f.Learn(t.Context(), Label{Class: Spam, Source: "test"}, mail(9), arrival(9)))
		_, err := Open(t.Context(), options)
		wantUnavailable(t, err)
	}

	server.Freeze()
	failsForNow()
	server.Thaw()
	f.learn(Spam, 2)

	server.Kill()
	failsForNow()
	server.Restart()
	f.learn(Spam, 3)
	f.want(map[int]Class{1: Ham, 2: Spam, 3: Spam})

	// The lock went with the server, so its old holder must not publish over a new one.
	check(t, f.LockTrainer(t.Context()))
	wantUnavailable(t, trainer.publish("late", Versions{}))

	_, err := Open(t.Context(), Options{URL: strings.Replace(options.URL, postgres.Password, "wrong-secret", 1)})
	wantError(t, err, "password authentication failed")
	if errors.Is(err, ErrUnavailable) || strings.Contains(err.Error(), "wrong-secret") {
		t.Errorf("a wrong password gave %v", err)
	}
}

func TestDocumentedPrivilegesSuffice(t *testing.T) {
	server := postgres.Start(t)
	database := server.NewDatabase()
	owner := open(t, Options{URL: server.URL("admin", database)})
	owner.learn(Ham, 1)
	check(t, owner.publish("a", Versions{}))
	guide, err := os.ReadFile("../docs/postgresql.md")
	check(t, err)
	for _, role := range []string{"pessimilter_mx", "pessimilter_learn"} {
		server.Exec(database, "CREATE ROLE "+role+" LOGIN PASSWORD '"+postgres.Password+"'")
	}
	server.Exec(database, strings.Join(regexp.MustCompile(`(?m)^GRANT [^;]*;`).FindAllString(string(guide), -1), "\n"))

	mx := open(t, Options{URL: server.URL("pessimilter_mx", database)})
	mx.wantLive(Versions{}, "a")
	_, err = mx.ModelFile(t.Context(), "a")
	check(t, err)
	learner := open(t, withCorrections(Options{URL: server.URL("pessimilter_learn", database)}))
	learner.learn(Spam, 1, 2)
	owner.want(map[int]Class{1: Spam, 2: Spam})
	learner.report("alice", Ham, 2)
	check(t, mx.RememberContacts(t.Context(), []memory.Contact{{User: "alice", Name: "friend"}}))
	mx.wantNotes(nil, "alice")

	for _, limited := range []fixture{mx, learner} {
		limited.addRecords(recordAt(time.Now(), "private", "alice@example.org"))
		_, readErr := limited.SearchRecords(t.Context(), history.Query{})
		wantError(t, readErr, "permission denied")
		owner.wantRecords(history.Query{Text: "private"}, "private")
		limited.pruneRecords(history.Limits{}, time.Now())
		owner.wantRecords(history.Query{})

		wantError(t, limited.publish("b", Versions{}), "permission denied")
		_, err := limited.load(t.Context(), []Message{{ID: 1}})
		wantError(t, err, "permission denied")
	}
}

func TestTheUpgradeLetsAnMXAddRecords(t *testing.T) {
	server := postgres.Start(t)
	database := server.NewDatabase()
	ownerOptions := Options{URL: server.URL("admin", database)}
	createBeforeHistory(t, ownerOptions)
	server.Exec(database, "CREATE ROLE mx LOGIN PASSWORD '"+postgres.Password+"'; "+
		"GRANT SELECT ON schema_version, models, training TO mx")
	mx := open(t, Options{URL: server.URL("mx", database)})
	entry := recordAt(time.Now(), "first", "alice@example.org")
	wantError(t, mx.AddRecords(t.Context(), []history.Entry{entry}), "until its owner runs a command")

	owner := open(t, ownerOptions)
	mx.addRecords(entry)
	owner.wantRecords(history.Query{}, "first")
	_, _, err := mx.Record(t.Context(), entry.ID)
	wantError(t, err, "permission denied")
}

func BenchmarkRecordsOnPostgreSQL(b *testing.B) {
	server := postgres.Start(b)
	benchmarkRecords(b, Options{URL: server.URL("admin", server.NewDatabase())})
}
