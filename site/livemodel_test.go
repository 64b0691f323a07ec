package site

import (
	"errors"
	"io/fs"
	"strconv"
	"testing"
	"time"

	"pessimilter/corpus/memory"
)

func TestACheckSavesManyNotesForTheNext(t *testing.T) {
	f := newFixture(t)
	expires := time.Now().Add(time.Hour)
	rememberAndCheck := func(user string, count int) (*memory.Memory, error) {
		var contacts []memory.Contact
		for i := range count {
			contacts = append(contacts, memory.Contact{User: user, Name: strconv.Itoa(i), Expires: expires})
		}
		f.must(f.store.RememberContacts(f.Context(), contacts))
		_, err := f.site.recall(f.Context())
		f.must(err)
		return memory.Load(f.site.Config.State)
	}
	if _, err := rememberAndCheck("ann", 10); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("after a few notes, loading a copy gave %v", err)
	}
	saved, err := rememberAndCheck("bob", manyUnsavedNotes)
	f.must(err)
	if _, found := saved.Contact("bob", "7"); !found {
		t.Error("the copy lacks a note")
	}

	// This is what a check holds that began before the erasure.
	_, err = f.store.Erase(f.Context(), "bob")
	f.must(err)
	f.site.saveForNextCheck(f.Context(), f.store, saved)
	if _, err := memory.Load(f.site.Config.State); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("after an erasure, loading the copy gave %v", err)
	}
}
