package personal

import (
	"sync"

	"pessimilter/filter"
)

// mail is a message, as far as corrections look at it.
type mail struct {
	filter.Identity
	// fingerprint reads the whole message, so it is called only when it decides something.
	fingerprint func() filter.Fingerprint
}

func newMail(raw []byte, options filter.Options, identity filter.Identity) *mail {
	fingerprint := func() filter.Fingerprint { return filter.FingerprintOf(raw, options) }
	return &mail{Identity: identity, fingerprint: sync.OnceValue(fingerprint)}
}
