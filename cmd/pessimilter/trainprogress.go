package main

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// stageBar shows the stages of a long job on a terminal, and nothing elsewhere.
type stageBar struct {
	out io.Writer
	bar *progressbar.ProgressBar
}

// count begins a stage of so many steps.
func (b *stageBar) count(stage string, steps int) {
	b.end()
	if isTerminal(b.out) {
		b.bar = progressbar.NewOptions(steps, progressbar.OptionSetWriter(b.out), progressbar.OptionSetDescription(stage),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true))
	}
}

// begin begins a stage of unknown length.
func (b *stageBar) begin(stage string) { b.count(stage, -1) }

func (b *stageBar) step() {
	if b.bar != nil {
		b.bar.Add(1)
	}
}

func (b *stageBar) end() {
	if b.bar != nil {
		b.bar.Finish()
		b.bar = nil
	}
}
