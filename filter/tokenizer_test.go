package filter

import (
	"encoding/base64"
	"os"
	"slices"
	"strings"
	"testing"
)

var siteOptions = Options{TrustedAuthServers: []string{"mx.example.test"}, SubjectTag: "(unwanted) "}

func tokensOf(raw string) []string {
	counted, _ := Tokens([]byte(raw), siteOptions)
	return counted
}

func readSample(t testing.TB) string {
	raw, err := os.ReadFile("testdata/synthetic.eml")
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

// If this fails on purpose, raise TokenizerVersion and rewrite the list: stored models no longer fit.
func TestTokensOfThisVersion(t *testing.T) {
	counted, hidden := Tokens([]byte(readSample(t)), siteOptions)
	got := strings.Join(counted, "\n") + "\n\n" + strings.Join(hidden, "\n") + "\n"
	want, err := os.ReadFile("testdata/synthetic.tokens")
	if err != nil || got != string(want) || TokenizerVersion != 1 {
		t.Errorf("got (%v):\n%s", err, got)
	}
}

func TestDeliveryAndOtherFiltersLeaveNoTrace(t *testing.T) {
	raw := readSample(t)
	tagged := func(tag string) string { return strings.Replace(raw, "Subject: ", "Subject: "+tag, 1) }
	for name, variant := range map[string]string{
		"CRLF":                  strings.ReplaceAll(raw, "\n", "\r\n"),
		"byte order mark":       "\uFEFF" + raw,
		"mbox":                  "From a@example.org Mon Jan  1 00:00:00 2024\n" + raw + "\n\n",
		"delivery":              "Return-Path: <a@example.org>\nDelivered-To: b@example.test\nReceived: from a\n\tby b\n" + raw,
		"verdicts":              "X-Spam-Flag: YES\nX-Spam-Status: Yes, score=9\nX-Bogosity: Spam\nX-Rspamd-Score: 15\n" + raw,
		"untrusted server":      "Authentication-Results: mx.example.test.example.org; dmarc=fail\n" + raw,
		"header case":           strings.NewReplacer("Subject:", "SUBJECT:", "Content-Type:", "content-type:").Replace(raw),
		"our tag":               tagged("(unwanted) "),
		"bracketed tag":         tagged("[SPAM] "),
		"starred tag":           tagged("*****SPAM***** "),
		"tags with scores":      tagged("{Spam?} [Possible Spam 7.1] *** JUNK MAIL *** "),
		"tag with a colon":      tagged("SPAM: "),
		"tag in encoded words":  tagged("=?utf-8?q?=5Bspam=5D_?= "),
		"second subject, later": strings.Replace(raw, "\nMIME-Version", "\nSubject: minutes\nMIME-Version", 1),
	} {
		if got, want := tokensOf(variant), tokensOf(raw); !slices.Equal(got, want) {
			t.Errorf("%s: got\n%q, want\n%q", name, got, want)
		}
	}
	const bare = "From: a@example.org\n\ntext\n"
	const added = "Message-Id: <202401010000.401000ab012345@mx.example.test>\nDate: Mon, 1 Jan 2024 00:00:00 GMT\nTo: undisclosed-recipients:;\n"
	if got, want := tokensOf(added+bare), tokensOf(bare); !slices.Equal(got, want) {
		t.Errorf("the fields that Sendmail adds give %q, want %q", got, want)
	}
}

func TestTokens(t *testing.T) {
	const html = "Content-Type: text/html\n\n"
	for _, c := range []struct{ raw, present, absent string }{
		{"Subject: [spamassassin] on spam (mostly)\n\n", "subject:spamassassin subject:spam subject:mostly", ""},
		{"Subject: =?koi8-r?b?xME=?= - =?bogus?q?x?= plain\n\n", "subject:да subject:x subject:plain", ""},
		{"Content-Type: text/plain; charset=utf-8\n\nsubject:forged trick:decoy", "subject forged", "subject:forged trick:decoy"},
		{"\ncaf\xe9 au lait", "café", ""},
		{html + "<meta charset=koi8-r>\xc4\xc1", "да", ""},
		{"\nhttp://bank.example@a.b.shop.co.uk:80/login?id=7", "link:shop.co.uk link-suffix:co.uk link-path:login", "link:bank.example"},
		{"\nhttp://192.0.2.1/", "link-suffix:[address]", ""},
		{html + `<a href="http://evil.example.net">www.example.org</a>`, "html:link-names-other-domain link:example.net", ""},
		{html + `<a href="http://a.example.org/x">Example.org</a><a href="http://example.net">notes.txt</a>`, "", "html:link-names-other-domain"},
		{"From: a@x.example.org\nReply-To: b@example.org\n\nhttp://example.org", "reply:to-same-domain has:link-to-author", ""},
		{"From: \"b@example.net\" <a@example.org>\nReply-To: b@example.net\n\n", "from:example.org reply:to-other-domain reply-to:example.net", "from:example.net"},
		{"Content-Type: application/zip; name=\"=?utf-8?q?bill.pdf.EXE?=\"\n\nPK", "attachment:exe mime:application/zip", "pk"},
		{"Authentication-Results: MX.example.test 1; spf=fail (x; dkim=pass) a=\"; arc=pass\";\n dmarc=none\n\n", "auth:spf=fail auth:dmarc=none", "auth:dkim=pass auth:arc=pass"},
		{html + "ch<b></b>eap pi<!>lls fo<i></i>r yo<!---->u", "cheap pills trick:split-many", ""},
		{"\nch\u200beap pi\u200blls fo\u200br yo\u200bu fr\u0435e", "cheap free trick:invisible-many trick:lookalike", "trick:lookalike-many"},
		{html + `<div style="display:none">Our spring list is out&zwnj;&nbsp;&zwnj;</div>Hello`, "hello trick:hidden", "spring trick:hidden-many trick:invisible"},
		{html + `<div style="display:none">` + strings.Repeat("minutes ", 60) + `</div>Hello`, "trick:hidden-many", "minutes"},
		{"From: MAILER-DAEMON@example.org\n\nfailed", "mime:bounce", ""},
		{"From: MicrosoftExchange32@example.org\nX-Failed-Recipients: a@example.org\n\nhttp://example.net", "mime:bounce", ""},
		{"From: postmaster@example.org\nReply-To: a@example.net\n\nfailed", "", "mime:bounce"},
		{"From: postmaster@example.org\n\nfailed: http://example.net", "", "mime:bounce"},
	} {
		tokens := tokensOf(c.raw)
		for _, token := range strings.Fields(c.present + " " + c.absent) {
			if slices.Contains(tokens, token) != slices.Contains(strings.Fields(c.present), token) {
				t.Errorf("%.80q: wrong about %s in %q", c.raw, token, tokens)
			}
		}
	}
}

func TestFillerDoesNotPushTextOut(t *testing.T) {
	const size, mixed, html = 4 << 20, "Content-Type: multipart/mixed; boundary=b\n\n--b\n", "Content-Type: text/html\n\n"
	attachment := "Content-Transfer-Encoding: base64\n\n" + strings.Repeat(base64.StdEncoding.EncodeToString(make([]byte, 57))+"\n", size/77)
	for name, filler := range map[string]string{
		"attachment":    mixed + "Content-Type: application/pdf\n" + attachment + "--b\n\n",
		"attached text": mixed + "Content-Disposition: attachment\n\n" + strings.Repeat("log ", size/4) + "\n--b\n\n",
		"header":        strings.Repeat("X-Filler: x\n", size/12) + "\n",
		"blank lines":   strings.Repeat("\n", size),
		"words":         "\n" + strings.Repeat("lorem ", size/6),
		"comment":       html + "<!--" + strings.Repeat("x", size) + "-->",
		"hidden text":   html + "<p hidden>" + strings.Repeat("lorem ", size/6) + "</p>",
		"style sheet":   html + "<style>" + strings.Repeat(".a{color:red}", size/13) + "</style>",
		"attribute":     html + `<img src="data:` + strings.Repeat("A", size) + `">`,
	} {
		if !slices.Contains(tokensOf(filler+"finale"), "finale") {
			t.Errorf("%s hides the text", name)
		}
	}
}

func TestAuthenticatedDomain(t *testing.T) {
	const results = "Authentication-Results: mx.example.test; "
	for header, want := range map[string]string{
		results + "dkim=pass header.d=example.org\nFrom: A <a@News.example.org>":                          "news.example.org",
		results + "spf=fail\n" + results + "dmarc=pass header.from=example.org\nFrom: a@example.org":      "example.org",
		results + "dkim=pass header.d=example.net\nFrom: \"a@example.net\" <a@example.org>":               "",
		results + "dkim=fail header.d=example.org\nFrom: a@example.org":                                   "",
		results + "spf=pass (; dkim=pass header.d=example.org) header.d=example.org\nFrom: a@example.org": "",
		results + "dkim=pass header.d=example.org\nFrom: a@example.net\nFrom: a@example.org":              "",
		results + "dkim=pass header.d=example.org\nFrom: <a@example.net>, <a@example.org>":                "",
		"Authentication-Results: example.org; dkim=pass header.d=example.org\nFrom: a@example.org":        "",
	} {
		if got := AuthenticatedDomain([]byte(header+"\n\n"), siteOptions); got != want {
			t.Errorf("%q gives %q, want %q", header, got, want)
		}
	}
}
