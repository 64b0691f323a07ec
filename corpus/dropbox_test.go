package corpus

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func drop(t *testing.T, dir string, class Class, n int) *Drop {
	t.Helper()
	d, err := NewDrop(dir, Label{Class: class, Source: "imapsieve"})
	check(t, err)
	t.Cleanup(func() { d.Close() })
	check(t, d.Add(t.Context(), mail(n), arrival(n)))
	return d
}

func TestDropsAreTakenInOrderAndOnce(t *testing.T) {
	options := Options{StateDir: t.TempDir()}
	open(t, options).learn(Ham, 1)
	var last *Drop
	for _, class := range []Class{Ham, Spam, Ham, Spam} {
		last = drop(t, options.StateDir, class, 1)
		check(t, last.Commit(t.Context()))
	}
	drop(t, options.StateDir, Spam, 2) // never committed
	saved, err := os.ReadFile(last.stem + readySuffix)
	check(t, err)
	f := open(t, options)
	f.want(map[int]Class{1: Spam})

	// A crash between storing a file and deleting it must not undo a later correction.
	f.learn(Ham, 1)
	check(t, os.WriteFile(last.stem+readySuffix, saved, 0o644))
	open(t, options).want(map[int]Class{1: Ham})
	if left, _ := filepath.Glob(dropBoxPath(options.StateDir) + "/*" + readySuffix); len(left) != 0 {
		t.Errorf("left in the box: %v", left)
	}
}

func TestInspectingLeavesDropsAlone(t *testing.T) {
	options := Options{StateDir: t.TempDir()}
	open(t, options)
	waiting := drop(t, options.StateDir, Spam, 1)
	check(t, waiting.Commit(t.Context()))
	store, err := Inspect(t.Context(), options)
	check(t, err)
	defer store.Close()
	_, err = os.Stat(waiting.stem + readySuffix)
	check(t, err)
}

func TestRubbishInTheDropBoxIsSetAside(t *testing.T) {
	options := Options{StateDir: t.TempDir()}
	open(t, options)
	box := dropBoxPath(options.StateDir)
	check(t, errors.Join(os.WriteFile(box+"/text.ready", []byte("hello"), 0o644), os.Mkdir(box+"/folder.ready", 0o700),
		os.Symlink(FilePath(options.StateDir), box+"/link.ready"), syscall.Mkfifo(box+"/pipe.ready", 0o644),
		drop(t, options.StateDir, Spam, 1).Commit(t.Context())))
	open(t, options).want(map[int]Class{1: Spam})
	if rejected, _ := filepath.Glob(box + "/*" + rejectedSuffix); len(rejected) != 4 {
		t.Errorf("set aside: %v", rejected)
	}
}

func TestStoreFilesArePrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	options := Options{StateDir: t.TempDir()}
	f := open(t, options)
	f.learn(Ham, 1)
	check(t, f.LockTrainer(t.Context()))
	files, _ := filepath.Glob(options.StateDir + "/*")
	for _, path := range files {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o044 != 0 {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
	if len(files) != 5 {
		t.Errorf("want the store, its log and index, the lock and the box; got %v", files)
	}
}

func FuzzDrop(f *testing.F) {
	f.Add([]byte(`{"version":1,"class":"spam","source":"x","description":"\u0000"}` + "\n" +
		`{"arrival":{"time":"2024-01-01T00:00:00Z","clue":50},"raw":"U3ViamVjdDogeAo="}`))
	store, err := Open(f.Context(), Options{StateDir: f.TempDir()})
	if err != nil {
		f.Fatal(err)
	}
	defer store.Close()
	f.Fuzz(func(t *testing.T, file []byte) {
		// Any other error would block every later command.
		if err := store.takeDrop(t.Context(), bytes.NewReader(file), "name", 8, epoch); err != nil && !errors.Is(err, errBadDrop) {
			t.Fatal(err)
		}
	})
}
