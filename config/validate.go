package config

import (
	"fmt"
	"reflect"
	"strings"
)

// validator collects what is wrong with the values of one section.
type validator struct {
	prefix   string // the section's name and a dot
	problems []problem
}

type problem struct{ key, message string }

// require notes a problem with the section's key unless ok. The message
// continues a sentence that starts with the key's name.
func (v *validator) require(ok bool, key, format string, args ...any) {
	if !ok {
		v.problems = append(v.problems, problem{v.prefix + key, fmt.Sprintf(format, args...)})
	}
}

// validate runs the validate method of a table and of each section in it.
func validate(table reflect.Value, prefix string) []problem {
	v := &validator{prefix: prefix}
	if section, ok := table.Addr().Interface().(interface{ validate(*validator) }); ok {
		section.validate(v)
	}
	for _, k := range keysOf(table) {
		if k.isSection() {
			v.problems = append(v.problems, validate(k.value, prefix+k.name+".")...)
		}
	}
	return v.problems
}

// isHostName is lenient: it is there to catch addresses, patterns and lists
// that were written where one name belongs.
func isHostName(name string) bool {
	return name != "" && name[0] != '.' && !strings.ContainsAny(name, " \t\r\n@*,;:/<>")
}

// requireRecipients checks a list of envelope addresses and @domains.
func (v *validator) requireRecipients(key string, recipients []string) {
	for _, recipient := range recipients {
		local, domain, _ := strings.Cut(recipient, "@")
		v.require(isHostName(domain) && !strings.ContainsAny(local, " \t\r\n*,<>"), key,
			`has %q; write an address as "user@example.org" and a whole domain as "@example.org"`, recipient)
	}
}
