package filter

import (
	"bytes"
	"slices"
	"strings"

	"pessimilter/filter/weburl"
	"pessimilter/internal/parts"
)

// Identity says who a message claims to be from, and how much of that is proven. All its text is in lower case.
type Identity struct {
	// Address and Domain are those of the From field. They are empty unless it names exactly one author.
	Address string
	Domain  string
	// Authenticated says that a check passed for a domain that is aligned with Domain.
	Authenticated bool
	// Forged says that it is not authenticated although its domain says, by DMARC or SPF, that it should be.
	Forged bool
	// Signers are the registered domains whose DKIM signatures passed.
	Signers []string
	// Writer is the registered domain in the Message-ID. Where nothing is proven, it is all
	// that tells a forger's mail from the real sender's.
	Writer string

	// List is the List-Id without its brackets. ListAuthenticated says that its registered domain is among Signers.
	List              string
	ListAuthenticated bool
	// Discussion says that others can post to the list, so that one post says little about the next.
	Discussion bool
}

// Identify reads a message's identity from what was recorded in its header on arrival. It asks no name server,
// and gives the same answer in the daemon as on the delivered or stored message.
func Identify(raw []byte, options Options) Identity {
	text, _ := parts.SplitHeader(withoutByteOrderMark(raw))
	h := parseHeader(text)
	return options.prove(&h, raw).Identity
}

// proof is an identity with the checks behind it.
type proof struct {
	Identity
	author  string       // the registered domain
	trusted []authResult // what the trusted servers found
	own     record       // what our own checks found, if that is believed
}

func (o *Options) prove(h *header, raw []byte) proof {
	p := proof{Identity: h.claimedIdentity()}
	p.author = weburl.DomainOf(p.Domain).Name
	found := o.authenticate(h.text, p.author)
	p.trusted = found.believed
	p.Authenticated = found.provesAuthor()
	// Below the first header, only the queue ID shows that a pass is not the sender's own work.
	p.Signers = signersIn(found.first.results)
	if found.first.queueID != "" {
		p.Signers = signersIn(found.believed)
	}
	p.Forged = found.has("dmarc", "fail")
	if own := parseRecord(h.record); o.believes(own, raw) {
		p.own = own
		p.Authenticated = p.Authenticated || own.provesAuthor(p.author)
		p.Forged = p.Forged || own.failure(p.author) != ""
		p.Signers = append(p.Signers, signersIn(own.results)...)
	}
	p.Forged = p.Forged && !p.Authenticated
	owner := weburl.DomainOf(p.List).Name
	p.ListAuthenticated = owner != "" && slices.Contains(p.Signers, owner)
	return p
}

// isUnproven holds if the author was checked in full and not shown to be true. A list that
// vouches for the message is an excuse, since it breaks its authors' signatures.
func (p *proof) isUnproven() bool {
	results := slices.Concat(p.trusted, p.own.results)
	isUnsettled := slices.ContainsFunc(results, func(r authResult) bool { return r.outcome == "temperror" })
	return len(results) > 0 && !isUnsettled && !p.Authenticated && !p.ListAuthenticated && p.author != ""
}

func signersIn(results []authResult) []string {
	var signers []string
	for _, result := range results {
		if result.method == "dkim" && result.passes() {
			signers = append(signers, result.domain)
		}
	}
	return signers
}

// ClaimedIdentity is Identify with nothing proven.
func ClaimedIdentity(header []byte) Identity {
	h := parseHeader(header)
	return h.claimedIdentity()
}

func (h *header) claimedIdentity() Identity {
	_, writer, _ := bytes.Cut(h.values[fieldMessageID], []byte("@"))
	writer, _, _ = bytes.Cut(writer, []byte(">"))
	identity := Identity{
		Writer:     weburl.DomainOf(string(writer)).Name,
		List:       strings.ToLower(string(h.list)),
		Discussion: bytes.ContainsRune(h.listPost, '<'),
	}
	// With two authors the client may show the one that was not checked.
	if h.authors != 1 || len(h.author) > maxField || !hasOneAddress(h.author) {
		return identity
	}
	author := firstMailbox(h.author)
	identity.Domain = weburl.DomainOf(string(author.host)).Host
	if identity.Domain != "" {
		identity.Address = string(bytes.ToLower(author.local)) + "@" + identity.Domain
	}
	return identity
}

func hasOneAddress(value []byte) bool {
	text, _ := parts.CutComments(value)
	_, rest := cutUnquoted(text, "@")
	return len(rest) > 0 && bytes.IndexByte(rest, '@') < 0
}

// UnprovenPrefix begins the token of a message that claims a domain and does not prove it.
const UnprovenPrefix = "trick:unproven="

// readAuthentication adds what the trusted servers found or, if they are silent, a failure of our own checks.
// A pass adds no token of its own, and instead makes those of the author or the list proven.
func (t *Tokenizer) readAuthentication(h *header, raw []byte) {
	t.authorPlace = InContext
	t.listPlace = InContext
	if h.record == nil && len(t.options.TrustedAuthServers) == 0 && t.identity == nil {
		return
	}
	if len(t.message.LongHeader) != len(h.text) {
		// The checks have seen all of it, and so an author among the further fields counts too.
		h = new(parseHeader(t.message.LongHeader))
	}
	proof := t.options.prove(h, raw)
	if t.identity != nil {
		*t.identity = proof.Identity
	}
	for _, result := range proof.trusted {
		addNamed(&t.builder, "auth:", result.method+"="+result.outcome, InContext)
	}
	if failure := proof.own.failure(proof.author); failure != "" && len(proof.trusted) == 0 {
		t.note(failure)
	}
	if proof.Authenticated {
		t.authorPlace |= AsProven
	}
	if proof.ListAuthenticated {
		t.listPlace |= AsProven
	}
	if proof.isUnproven() {
		addNamed(&t.builder, UnprovenPrefix, proof.author, AsTrick|AsProven)
	}
}

// AuthServerOf returns the name of the server that an Authentication-Results header claims to be from.
func AuthServerOf(value string) string {
	report, _ := cutAuthServer([]byte(value))
	return report.server
}
