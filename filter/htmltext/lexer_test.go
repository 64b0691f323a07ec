package htmltext

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func ourTokens(source []byte) string {
	var out strings.Builder
	var a attributes
	var lower shortName
	for input := (lexer{rest: source}); ; {
		switch kind, data := input.next(&a); kind {
		case endOfPage:
			return out.String()
		case textToken:
			out.Write(data)
		case startTag:
			tag := atom.Lookup(lower.of(data))
			if fmt.Fprintf(&out, "[%v %q]", tag, a.href); holdsRawText(tag) {
				input.rawName = data
			}
		case endTag:
			fmt.Fprintf(&out, "[/%v]", atom.Lookup(lower.of(data)))
		}
	}
}

func libraryTokens(source []byte) string {
	var out strings.Builder
	for input := html.NewTokenizer(bytes.NewReader(source)); ; {
		input.Next()
		switch token := input.Token(); token.Type {
		case html.ErrorToken:
			return out.String()
		case html.TextToken:
			out.WriteString(token.Data)
		case html.StartTagToken, html.SelfClosingTagToken:
			href := ""
			for _, attribute := range token.Attr {
				if attribute.Key == "href" {
					href = attribute.Val
				}
			}
			fmt.Fprintf(&out, "[%v %q]", token.DataAtom, href)
		case html.EndTagToken:
			fmt.Fprintf(&out, "[/%v]", token.DataAtom)
		}
	}
}

// The lexer leaves entities and line ends to its caller, reads on in a few
// elements that mail clients show, and ends a script at its first end tag.
var differsOnPurpose = regexp.MustCompile(`(?is)[&\r\x00]|noscript|noframes|plaintext|<script.*<!--|[a-z:-]{17}`)

func FuzzLexerAgreesWithTheLibrary(f *testing.F) {
	for _, source := range []string{
		`a < b <p HREF = 'x>' href=y/>c</P x=">">d`, `<a href=x/ b=c><a/href="y"z><a =href=1>`, `<!-->a<!--->b<!-- -- > --!>c<!--!>d`,
		`<!DOCTYPE x>a<?x>b</ x>c</>d</`, `<style><b></styles></STYLE >a<title></title`, `<textarea/><b></textarea>a<b href="`,
	} {
		f.Add([]byte(source))
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		if ours := ourTokens(source); !differsOnPurpose.Match(source) && ours != libraryTokens(source) {
			t.Errorf("got %q, want %q", ours, libraryTokens(source))
		}
	})
}
