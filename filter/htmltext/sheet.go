package htmltext

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// maxRules bounds the selectors that are kept; big templates have a few hundred.
const maxRules = 10000

// selector is a tag, a class or an id, or a tag with one of the other two.
type selector struct {
	tag  atom.Atom
	sign byte // '.', '#' or 0
	name string
}

// sheet holds the simple rules of a page's style sheets.
type sheet struct {
	rules map[selector]*declarations
}

func (s *sheet) reset() { s.rules = nil }

// add reads a lower-case style sheet, which it may rewrite, and reports whether it held a rule that matters.
func (s *sheet) add(css []byte) (added bool) {
	css = dropComments(css)
	for {
		prelude, rest, ok := bytes.Cut(css, []byte{'{'})
		if !ok {
			return added
		}
		prelude = bytes.TrimSpace(prelude[bytes.LastIndexAny(prelude, "};")+1:])
		prelude = bytes.TrimSpace(bytes.TrimPrefix(prelude, []byte("<!--")))
		if bytes.HasPrefix(prelude, []byte{'@'}) {
			if css = rest; !appliesOnScreen(prelude) {
				css = skipBlock(rest)
			}
			continue
		}
		var block []byte
		var rule declarations
		block, css, _ = bytes.Cut(rest, []byte{'}'})
		if rule.parse(block); rule.given == 0 {
			continue
		}
		for text := range bytes.SplitSeq(prelude, []byte{','}) {
			if key, ok := parseSelector(text); ok && len(s.rules) < maxRules {
				s.ruleFor(key).override(&rule)
				added = true
			}
		}
	}
}

func (s *sheet) ruleFor(key selector) *declarations {
	if s.rules == nil {
		s.rules = map[selector]*declarations{}
	}
	if s.rules[key] == nil {
		s.rules[key] = &declarations{}
	}
	return s.rules[key]
}

// appliesOnScreen holds for media rules that a wide, light screen obeys.
func appliesOnScreen(prelude []byte) bool {
	return bytes.HasPrefix(prelude, []byte("@media")) && !bytes.Contains(prelude, []byte("print")) &&
		bytes.Count(prelude, []byte{'('}) == bytes.Count(prelude, []byte("(min-width"))
}

func skipBlock(css []byte) []byte {
	depth := 1
	for i, c := range css {
		if c == '{' {
			depth++
		} else if c == '}' {
			if depth--; depth == 0 {
				return css[i+1:]
			}
		}
	}
	return nil
}

// parseSelector reduces a chain to its last step, if a class or an id makes that specific.
func parseSelector(text []byte) (key selector, ok bool) {
	text = bytes.TrimSpace(text)
	last := text[bytes.LastIndexAny(text, " \t\n>+~")+1:]
	if len(last) == 0 || bytes.ContainsAny(text, ":[") {
		return key, false
	}
	tag := last
	if at := bytes.IndexAny(last, ".#"); at >= 0 {
		tag, key.sign, key.name = last[:at], last[at], string(last[at+1:])
	} else if len(last) < len(text) {
		return key, false
	}
	key.tag = atom.Lookup(tag)
	return key, key.tag != 0 || len(tag) == 0 || string(tag) == "*"
}

// apply lays the rules for an element over d, the more specific ones last.
func (s *sheet) apply(d *declarations, tag atom.Atom, attributes *attributes) {
	if s.rules == nil {
		return
	}
	match := func(sign byte, name []byte) {
		for _, tag := range [...]atom.Atom{0, tag} {
			if rule := s.rules[selector{tag, sign, string(name)}]; rule != nil {
				d.override(rule)
			}
		}
	}
	match(0, nil)
	for class := range bytes.FieldsSeq(attributes.class) {
		match('.', class)
	}
	if attributes.id != nil {
		match('#', attributes.id)
	}
}
