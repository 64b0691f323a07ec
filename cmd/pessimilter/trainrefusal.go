package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pessimilter/corpus"
	"pessimilter/corpus/mailbox"
	"pessimilter/trainer/gate"
)

// refusal says why the gate kept the live model, and what to do.
type refusal string

func (r refusal) Error() string { return string(r) }

func (g *guard) refuse(reason string, findings []gate.Finding) refusal {
	lines := []string{"not published: " + reason}
	for _, finding := range findings {
		batch := g.batches[finding.Batch-1]
		other := corpus.Spam
		if finding.Spam {
			other = corpus.Ham
		}
		lines = append(lines, "Suspect: "+describeBatch(batch),
			fmt.Sprintf("  Of the %s labelled %s, %d scored like typical %s. To undo:", messageCount(finding.Messages), batch[0].Class, finding.Contrary, other),
			"  "+g.undoCommand(batch))
	}
	stays := "Model " + g.Live + " stays live."
	if g.Live == "" {
		stays = "This release has no model yet, so mail passes unscanned."
	}
	force := "train --force"
	if g.method != "" {
		force += " --method " + g.method
	}
	return refusal(strings.Join(append(lines, stays+" To publish all the same:", "  "+g.site.commandLine(force)), "\n"))
}

func describeBatch(batch []corpus.Import) string {
	first := batch[0]
	origin := fmt.Sprintf("(%s, %s)", mailbox.Printable(first.Description), localTime(first.Created))
	if len(batch) == 1 {
		return fmt.Sprintf("import %d %s", first.ID, origin)
	}
	return fmt.Sprintf("a burst of %d imports, beginning with import %d %s", len(batch), first.ID, origin)
}

func (g *guard) undoCommand(batch []corpus.Import) string {
	if len(batch) == 1 {
		return g.site.commandLine(fmt.Sprint("forget --import ", batch[0].ID))
	}
	var numbers []string
	for from := 0; from < len(batch); {
		to := from
		for to+1 < len(batch) && batch[to+1].ID == batch[to].ID+1 {
			to++
		}
		if to == from {
			numbers = append(numbers, fmt.Sprint(batch[from].ID))
		} else {
			numbers = append(numbers, fmt.Sprintf("$(seq %d %d)", batch[from].ID, batch[to].ID))
		}
		from = to + 1
	}
	return fmt.Sprintf("for n in %s; do %s; done", strings.Join(numbers, " "), g.site.commandLine("forget --import $n"))
}

// commandLine returns a command that can be pasted in any folder, with this run's --config and --state.
func (s *site) commandLine(arguments string) string {
	line := "pessimilter " + arguments
	for flag := range slices.Chunk([]string{"--config", s.configFlag, "--state", s.stateFlag}, 2) {
		if path, err := filepath.Abs(flag[1]); flag[1] != "" && err == nil {
			line += " " + flag[0] + " " + shellWord(path)
		}
	}
	return line
}

func shellWord(word string) string {
	if !strings.ContainsAny(word, " \t\n'\"\\$`&|;<>()*?[]{}#~!") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
