package milter

import (
	"net/netip"
	"slices"
	"strings"
	"sync"

	"pessimilter/config"
	"pessimilter/filter"
)

// policy is one reading of the configuration, made ready for use. It never changes.
type policy struct {
	config.Milter
	options  filter.Options
	scanners sync.Pool

	allowAuthenticated bool
	allowedNetworks    []config.Network
	allowedRecipients  nameSet
	allowedSenders     nameSet
	trapRecipients     nameSet
}

func newPolicy(settings config.Config, options filter.Options) *policy {
	return &policy{
		Milter:             settings.Milter,
		options:            options,
		scanners:           sync.Pool{New: func() any { return filter.NewScanner(options) }},
		allowAuthenticated: settings.Allow.Authenticated,
		allowedNetworks:    settings.Allow.Networks,
		allowedRecipients:  newNameSet(settings.Allow.Recipients),
		allowedSenders:     newNameSet(settings.Allow.SenderDomains),
		trapRecipients:     newNameSet(settings.Traps.Recipients),
	}
}

func (p *policy) allowsClient(client netip.Addr) bool {
	return slices.ContainsFunc(p.allowedNetworks, func(n config.Network) bool { return n.Contains(client) })
}

func (p *policy) allowsSender(raw []byte) bool {
	return len(p.allowedSenders) > 0 && p.allowedSenders.has(filter.AuthenticatedDomain(raw, p.options))
}

// nameSet holds domains, addresses, and @domain for all addresses of a domain.
type nameSet map[string]bool

func newNameSet(names []string) nameSet {
	set := nameSet{}
	for _, name := range names {
		set[foldName(name)] = true
	}
	return set
}

func (s nameSet) has(name string) bool {
	if len(s) == 0 {
		return false
	}
	name = foldName(name)
	return s[name] || s[name[max(strings.LastIndexByte(name, '@'), 0):]]
}

func foldName(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }
