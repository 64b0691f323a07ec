package htmltext

import (
	"bytes"
	"slices"

	"golang.org/x/net/html/atom"
)

const (
	// maxRules bounds the selectors that are kept; big templates have a few hundred.
	maxRules = 10000
	// maxChains bounds the rules that end in the same selector, and maxScopes what may come before it in all.
	maxChains = 16
	maxScopes = 64
)

// selector is a tag, a class or an id, or a tag with one of the other two.
type selector struct {
	tag  atom.Atom
	sign byte // '.', '#' or 0
	name string
}

// scopes is a set of selectors that an element or its ancestors match, a bit for each.
type scopes uint64

// rule holds for the elements of its selector that lie within all of some scopes.
type rule struct {
	within scopes
	declarations
}

// target is what a sheet knows of one selector.
type target struct {
	scope scopes // its bit, if it comes before the end of a chain
	rules []rule
}

// sheet holds the simple rules of a page's style sheets.
type sheet struct {
	targets map[selector]*target
	scopes  int
}

func (s *sheet) reset() { *s = sheet{} }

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
		var declared declarations
		block, css, _ = bytes.Cut(rest, []byte{'}'})
		if declared.parse(block); declared.given == 0 {
			continue
		}
		for text := range bytes.SplitSeq(prelude, []byte{','}) {
			added = len(s.targets) < maxRules && s.addRule(parseChain(text), &declared) || added
		}
	}
}

func (s *sheet) addRule(chain []selector, declared *declarations) bool {
	if len(chain) == 0 {
		return false
	}
	var within scopes
	for _, step := range chain[:len(chain)-1] {
		outer := s.targetOf(step)
		if outer.scope == 0 {
			if s.scopes == maxScopes {
				return false
			}
			outer.scope = 1 << s.scopes
			s.scopes++
		}
		within |= outer.scope
	}
	last := s.targetOf(chain[len(chain)-1])
	if at := slices.IndexFunc(last.rules, func(r rule) bool { return r.within == within }); at >= 0 {
		last.rules[at].override(declared)
	} else if len(last.rules) < maxChains {
		last.rules = append(last.rules, rule{within, *declared})
	}
	return true
}

func (s *sheet) targetOf(key selector) *target {
	if s.targets == nil {
		s.targets = map[selector]*target{}
	}
	if s.targets[key] == nil {
		s.targets[key] = &target{}
	}
	return s.targets[key]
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

// parseChain reads "div.a > .b.c" as div.a, .b and .c, each within or the same as the one
// before. It gives nil for what depends on state, attributes or siblings.
func parseChain(text []byte) (chain []selector) {
	const longest = 200
	if len(text) > longest || bytes.ContainsAny(text, ":[+~") {
		return nil
	}
	for step := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || r == '>' }) {
		name, rest := cutName(step)
		key := selector{tag: atom.Lookup(name)}
		if key.tag == 0 && len(name) > 0 && string(name) != "*" {
			return nil
		}
		if len(rest) == 0 {
			chain = append(chain, key)
		}
		for len(rest) > 0 {
			key.sign = rest[0]
			name, rest = cutName(rest[1:])
			key.name = string(name)
			chain = append(chain, key)
		}
	}
	return chain
}

func cutName(text []byte) (name, rest []byte) {
	if at := bytes.IndexAny(text, ".#"); at >= 0 {
		return text[:at], text[at:]
	}
	return text, nil
}

// apply lays the rules for an element over d, the more specific ones last, and adds the element's scopes to inside.
func (s *sheet) apply(d *declarations, inside *scopes, tag atom.Atom, attributes *attributes) {
	if s.targets == nil {
		return
	}
	matched := make([]*target, 0, 16)
	match := func(sign byte, name []byte) {
		for _, tag := range [...]atom.Atom{0, tag} {
			if found := s.targets[selector{tag, sign, string(name)}]; found != nil && len(matched) < cap(matched) {
				matched = append(matched, found)
				*inside |= found.scope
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
	for _, found := range matched {
		for i := range found.rules {
			if found.rules[i].within&^*inside == 0 {
				d.override(&found.rules[i].declarations)
			}
		}
	}
}
