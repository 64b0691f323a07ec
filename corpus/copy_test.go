package corpus

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

// fill gives a store some of everything.
func (f fixture) fill() {
	f.learn(Ham, 1, 2, 3)
	_, err := f.Undo(f.t.Context(), f.learn(Spam, 1).ID())
	check(f.t, err)
	f.learn(Spam, 3, 4)
	f.learnFrom(SourceTrap, Spam, 2, 5)
	check(f.t, errors.Join(f.publish("a", Versions{}), f.publish("b", Versions{}), f.Rollback(f.t.Context(), "a"),
		f.RecordTraining(f.t.Context(), Training{Outcome: "published"})))
}

func (f fixture) wantSameAs(original fixture) {
	f.t.Helper()
	contents := func(f fixture) []any {
		messages, _ := f.all()
		imports, err := f.Imports(f.t.Context())
		check(f.t, err)
		run, err := f.LastTraining(f.t.Context())
		check(f.t, err)
		file, err := f.ModelFile(f.t.Context(), "b")
		check(f.t, err)
		return []any{messages, imports, f.history(), run.Outcome, file}
	}
	if got, want := contents(f), contents(original); !reflect.DeepEqual(got, want) {
		f.t.Fatalf("the copy holds\n%+v\nwant\n%+v", got, want)
	}
}

func testCopy(t *testing.T, options Options) {
	source, target := open(t, Options{StateDir: t.TempDir()}), open(t, options)
	source.fill()
	copyWants := func(want Copied) {
		t.Helper()
		if copied, err := target.CopyFrom(t.Context(), source.Store); err != nil || copied != want {
			t.Fatalf("got %+v, %v; want %+v", copied, err, want)
		}
	}
	copyWants(Copied{Imports: 3, Messages: 5, Models: 2})
	target.wantSameAs(source)

	// A second run brings what is new, and respects what happened here since.
	source.learn(Spam, 1, 6)
	target.learn(Ham, 1)
	target.forget(4)
	check(t, target.Release(t.Context()))
	copyWants(Copied{Imports: 1, Messages: 1})
	copyWants(Copied{})
	target.want(map[int]Class{1: Ham, 2: Ham, 3: Spam, 5: Spam, 6: Spam})
	if target.history().Held {
		t.Error("the hold came back")
	}
}

func testBackup(t *testing.T, options Options) {
	f, path := open(t, options), filepath.Join(t.TempDir(), "backup.db")
	f.fill()
	_, err := f.Backup(t.Context(), path)
	check(t, err)
	files, _ := os.ReadDir(filepath.Dir(path))
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || len(files) != 1 {
		t.Fatalf("got %v, %v, %v", info, err, files)
	}
	backup, err := OpenBackup(t.Context(), path)
	check(t, err)
	defer backup.Close()
	fixture{backup, t}.wantSameAs(f)
}
