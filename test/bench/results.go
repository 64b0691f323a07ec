package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"pessimilter/trainer/report"
)

// results are the notes and rows that a run prints.
type results struct {
	notes []string
	rows  [][]string
}

// samples are the repeats of one measurement. The median counts. A missing peer has none.
type samples []float64

func (s samples) quantile(p float64) float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(s))[int(p*float64(len(s)))]
}

func (s samples) median() float64 { return s.quantile(0.5) }

// String adds the distance between the quartiles, as a share of the median either way.
func (s samples) String() string {
	if len(s) < 2 {
		return number(s.median())
	}
	return fmt.Sprintf("%s ±%.0f%%", number(s.median()), 50*(s.quantile(0.75)-s.quantile(0.25))/s.median())
}

func number(value float64) string {
	switch {
	case math.IsNaN(value):
		return "-"
	case value >= 100:
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'f', 2, 64)
}

// goal bounds our figure, or its ratio to the peer's. The zero goal asks nothing.
type goal struct {
	words string
	isMet func(ours, ratio float64) bool
}

func timesPeer(least float64) goal {
	return goal{fmt.Sprintf("ratio at least %g", least), func(_, ratio float64) bool { return ratio >= least }}
}

func shareOfPeer(most float64) goal {
	return goal{fmt.Sprintf("ratio under %g", most), func(_, ratio float64) bool { return ratio < most }}
}

func under(most float64) goal {
	return goal{fmt.Sprintf("under %g", most), func(ours, _ float64) bool { return ours < most }}
}

func (r *results) add(measure string, ours, peer samples, goal goal) {
	ratio, verdict := ours.median()/peer.median(), "NOT MET"
	switch {
	case goal.isMet == nil:
		verdict = ""
	case goal.isMet(ours.median(), ratio):
		verdict = "met"
	case math.IsNaN(ratio) && strings.HasPrefix(goal.words, "ratio"):
		verdict = "no peer"
	}
	r.rows = append(r.rows, []string{measure, ours.String(), peer.String(), number(ratio), goal.words, verdict})
}

func (r *results) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *results) write(out io.Writer) error {
	if len(r.rows) == 0 {
		return nil
	}
	fmt.Fprintf(out, "%s\n\n", strings.Join(r.notes, "\n"))
	return report.Table{Header: []string{"measure", "pessimilter", "peer", "ratio", "goal", ""}, Rows: r.rows}.WriteText(out)
}

func (b *bench) describeMachine(ctx context.Context) error {
	versions := [][]string{{b.binary, "--version"}}
	if b.hasBogofilter {
		versions = append(versions, []string{"bogofilter", "-V"})
	}
	if b.hasRspamd {
		versions = append(versions, []string{"rspamd", "--version"}, []string{"redis-server", "--version"})
	}
	for _, command := range versions {
		_, output, err := timed(exec.CommandContext(ctx, command[0], command[1:]...))
		if err != nil {
			return err
		}
		firstLine, _, _ := strings.Cut(output, "\n")
		b.note("%s", firstLine)
	}
	var system unix.Utsname
	if err := unix.Uname(&system); err != nil {
		return err
	}
	b.note("%s (%s), %d cores, %s of memory, Linux %s, load %s at the start", procField("/proc/cpuinfo", `model name\s*: (.*)`), runtime.GOARCH,
		runtime.NumCPU(), procField("/proc/meminfo", `MemTotal:\s*(.*)`), unix.ByteSliceToString(system.Release[:]), procField("/proc/loadavg", `(\S+)`))
	return nil
}

// procField returns what the pattern's group matches in a file of /proc.
func procField(path, pattern string) string {
	text, _ := os.ReadFile(path) // a file that is missing matches nothing
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return "unknown"
}
