package milter

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"

	"pessimilter/filter"
)

// liveModel follows the model file. It keeps the last good model when the file
// turns bad or goes away.
type liveModel struct {
	path  string
	log   *slog.Logger
	state atomic.Pointer[modelState]

	mutex     sync.Mutex
	judged    fs.FileInfo // the last file whose content was read, good or bad
	complaint string      // the last error logged, which is not repeated
}

type modelState struct {
	model   *filter.Model
	missing reason // why model is nil
	written int64  // when its file was, in Unix seconds
	stale   bool   // the file is not the model in use
}

func (l *liveModel) refresh() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	// If the file is replaced after this Stat, the next call finds it changed again.
	info, err := os.Stat(l.path)
	if err == nil && l.judged != nil && os.SameFile(info, l.judged) &&
		info.ModTime().Equal(l.judged.ModTime()) && info.Size() == l.judged.Size() {
		return
	}
	l.judged = nil
	var model *filter.Model
	if err == nil {
		model, err = filter.Load(l.path)
	}
	// Other errors, such as a wrong owner, can be mended without changing the content.
	if err == nil || errors.Is(err, filter.ErrCorrupt) || errors.Is(err, filter.ErrIncompatible) {
		l.judged = info
	}
	if err != nil {
		l.fail(err)
		return
	}
	l.complaint = ""
	l.state.Store(&modelState{model: model, written: info.ModTime().Unix()})
	l.log.Info("model loaded", "model", model.ID(), "tokens", model.Len())
}

func (l *liveModel) fail(err error) {
	if err.Error() == l.complaint {
		return
	}
	l.complaint = err.Error()
	switch last := l.state.Load(); {
	case last != nil && last.model != nil:
		l.state.Store(&modelState{model: last.model, written: last.written, stale: true})
		l.log.Error("cannot load the model file; keeping the last model", "model", last.model.ID(), "error", err)
	case errors.Is(err, fs.ErrNotExist):
		l.state.Store(&modelState{missing: untrained})
		l.log.Warn("no model yet, so mail passes unscanned; run `pessimilter learn` and `pessimilter train`", "path", l.path)
	default:
		l.state.Store(&modelState{missing: badModel, stale: true})
		l.log.Error("cannot load the model file, so mail passes unscanned", "error", err)
	}
}
