package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pessimilter/config"
)

var markdownText = strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`)

// markdown returns the manual's page on all commands.
func markdown(pages []page) string {
	var out strings.Builder
	out.WriteString("# Commands\n\n`make docs` makes this page from the program's `--help`.\n\n| Command | Does |\n|---|---|\n")
	for _, p := range pages[1:] {
		fmt.Fprintf(&out, "| [`%s`](#%s) | %s |\n", strings.Join(p.path, " "), p.manName(), markdownText.Replace(p.summary))
	}
	out.WriteString("\nThe program itself takes these options. All but `--version` go with every command.\n")
	markdownFlags(&out, pages[0].flags)
	for _, p := range pages[1:] {
		fmt.Fprintf(&out, "\n## %s\n\n```\n%s\n```\n", p.name(), p.usage)
		for text, verbatim := range p.paragraphs {
			if verbatim {
				fmt.Fprintf(&out, "\n```\n%s\n```\n", text)
			} else {
				fmt.Fprintf(&out, "\n%s\n", markdownText.Replace(text))
			}
		}
		markdownFlags(&out, p.flags)
		if p.examples != "" {
			fmt.Fprintf(&out, "\n```sh\n%s\n```\n", p.examples)
		}
	}
	return out.String()
}

func markdownFlags(out *strings.Builder, flags []entry) {
	if len(flags) > 0 {
		out.WriteString("\n| Option | Meaning |\n|---|---|\n")
	}
	for _, flag := range flags {
		fmt.Fprintf(out, "| `%s` | %s |\n", flag.name, markdownText.Replace(flag.meaning))
	}
}

var (
	roffText    = strings.NewReplacer(`\`, `\e`, "-", `\-`, "`", `\(ga`, "'", `\(aq`, "~", `\(ti`)
	roffRequest = regexp.MustCompile(`(?m)^\.`)
)

// roff keeps text from being read as requests or escapes.
func roff(text string) string { return roffRequest.ReplaceAllString(roffText.Replace(text), `\&.`) }

func roffVerbatim(text string) string { return ".PP\n.nf\n" + roff(text) + "\n.fi\n" }

func manHead(name string, section int, summary string) string {
	return fmt.Sprintf(".TH %s %d \"\" pessimilter\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n", roff(strings.ToUpper(name)), section, roff(name), roff(summary))
}

func manPage(p page) string {
	var out strings.Builder
	out.WriteString(manHead(p.manName(), 1, p.summary) + ".SH SYNOPSIS\n" + roffVerbatim(p.usage) + ".SH DESCRIPTION\n")
	for text, verbatim := range p.paragraphs {
		if verbatim {
			out.WriteString(roffVerbatim(text))
		} else {
			out.WriteString(".PP\n" + roff(text) + "\n")
		}
	}
	if len(p.commands) > 0 {
		out.WriteString(".SH COMMANDS\n")
	}
	for _, command := range p.commands {
		fmt.Fprintf(&out, ".TP\n.BR %s (1)\n%s\n", roff(p.manName()+"-"+command.name), roff(command.meaning))
	}
	out.WriteString(".SH OPTIONS\n")
	for _, flag := range slices.Concat(p.flags, p.globalFlags) {
		fmt.Fprintf(&out, ".TP\n.B %s\n%s\n", roff(flag.name), roff(flag.meaning))
	}
	if p.examples != "" {
		out.WriteString(".SH EXAMPLES\n" + roffVerbatim(p.examples))
	}
	out.WriteString(".SH SEE ALSO\n")
	if len(p.path) > 0 {
		out.WriteString(".BR pessimilter (1),\n")
	}
	return out.String() + ".BR pessimilter.toml (5)\n"
}

func configurationManPage(sample string) string {
	return manHead("pessimilter.toml", 5, "settings of pessimilter") +
		".SH SYNOPSIS\n" + roff(config.DefaultFile) + "\n.SH DESCRIPTION\n" + roffVerbatim(sample) +
		".SH SEE ALSO\n.BR pessimilter (1),\n.BR pessimilter\\-config (1)\n"
}
