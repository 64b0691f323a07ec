// Command manual writes what is generated from the program's own help: man pages,
// shell completions, the commented configuration and the reference pages. It asks
// the built program, so that none of this weighs on the program itself.
//
//	manual share PROGRAM DIR    the files that are installed under PREFIX/share
//	manual docs PROGRAM DIR     commands.md and configuration.md
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "manual:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 3 || args[0] != "share" && args[0] != "docs" {
		return errors.New("usage: manual share|docs PROGRAM DIR")
	}
	program := &program{path: args[1]}
	pages := readPages(program.ask)
	files := map[string]string{}
	if args[0] == "docs" {
		files["commands.md"] = markdown(pages)
		files["configuration.md"] = program.ask("config", "--reference")
	} else {
		sample := program.ask("config", "--sample")
		files["pessimilter/pessimilter.toml"] = sample
		files["bash-completion/completions/pessimilter"] = program.ask("completion", "bash")
		files["zsh/site-functions/_pessimilter"] = program.ask("completion", "zsh")
		files["fish/vendor_completions.d/pessimilter.fish"] = program.ask("completion", "fish")
		files["man/man5/pessimilter.toml.5"] = configurationManPage(sample)
		for _, page := range pages {
			files["man/man1/"+page.manName()+".1"] = manPage(page)
		}
	}
	if program.err != nil {
		return program.err
	}
	for name, text := range files {
		path := filepath.Join(args[2], name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// program keeps the first error of all that it is asked.
type program struct {
	path string
	err  error
}

// ask names an empty configuration, as the building host's may be broken or unreadable.
func (p *program) ask(args ...string) string {
	command := exec.Command(p.path, append(args, "--config="+os.DevNull)...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil && p.err == nil {
		p.err = fmt.Errorf("%s: %w", command, err)
	}
	return string(output)
}
