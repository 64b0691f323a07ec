package htmltext

import (
	"strings"
	"testing"
)

func spaced(text []byte) string { return strings.Join(strings.Fields(string(text)), " ") }

var hidingStyles = []string{
	"display:none", "display:none;display:odd", "font-size:calc(0px)", "DISPLAY : None !important;display:block", "dis/**/play:none", "visibility:hidden", "opacity:0", "opacity:2%",
	"font-size:0", "font-size:1px", "font-size:.1em", "font:bold 0/0 serif", "font-size:2pt",
	"color:#fff", "color:white", "color:#FEFEFD", "color:rgb(255, 255, 255)", "color:rgba(0,0,0,0)", "color:transparent",
	"color:hsl(0,0%,100%)", "color:#0000", "color:navy;background:#000080", "background-color:black",
	"max-height:0;overflow:hidden", "width:0px;overflow:hidden", "position:absolute;left:-9999px", "position:fixed;top:3000px",
	"text-indent:-100em", "margin-left:-5000px", "position:absolute;clip:rect(0 0 0 0)", "transform:scale(0)",
}

var honestStyles = []string{
	"font-size:9px", "font:700 12px/0 serif", "font-size:x-small", "color:#999", "color:#fff;background:#036", "color:#fff;background:no-repeat rgb(0, 0, 0)", "opacity:.6",
	"color:#fff;background:url(sky.png)", "color:var(--ink)", "height:0", "overflow:hidden;height:auto", "left:-9999px",
	"margin-top:-20px", "line-height:0", "mso-hide:all", "background:transparent",
}

func TestInlineStyles(t *testing.T) {
	var page Page
	for want, styles := range map[string][]string{"a c|b": hidingStyles, "a b c|": honestStyles} {
		for _, style := range styles {
			page.Render([]byte(`a <div style="` + style + `"><b>b</b></div> c`))
			if got := spaced(page.Shown) + "|" + spaced(page.Hidden); got != want {
				t.Errorf("%s gives %q, want %q", style, got, want)
			}
		}
	}
}

var cases = []struct {
	name, html, shown, hidden string
	split                     int
}{
	{"entities", "caf&eacute; &#112;ills &lt;3", "café pills <3", "", 0},
	{"blocks part words", "a<br>b<p>c</p>d<td>e<td>f<img>g", "a b c d e f g", "", 0},
	{"tags and comments do not", "pi<b></b>lls of<!-- x -->fer ch<odd>eap <B>H</B>ello", "pills offer cheap Hello", "", 3},
	{"hidden letters in a word", `pi<i style="display:none">zz</i>lls of<i style="font-size:0">y</i>fer`, "pills offer", "zzy", 2},
	{"head", "<title>t</title><script>if (a<b) s='<p>'</script><style>p{}</style><noscript><b>n</b></noscript>", "n", "", 0},
	{"unclosed head", "<html><head><meta charset=x>a", "a", "", 0},
	{"hidden attribute", "<p hidden>h<p>a", "a", "h", 0},
	{"unclosed cell", `<table><tr><td style="display:none">h<td>a</table>b`, "a b", "h", 0},
	{"stray end tag", `<div style="display:none">h</span></p> i</div>a`, "a", "h i", 0},
	{"old attributes", `<body bgcolor=000000 text=black>h<font color="White">a</font>`, "a", "h", 0},
	{"light text on a dark cell", `<td bgcolor="#123"><font color=#fff>a</font></td>`, "a", "", 0},
	{"children override", `<div style="font-size:0;color:#fff;visibility:hidden"> <p style="font-size:14px;color:#000;visibility:visible">a</p></div>`, "a", "", 0},
	{"but not display", `<div style="display:none"><p style="display:block">h</p></div>`, "", "h", 0},
	{"nor a relative size", `<div style="font-size:0"><p style="font-size:200%">h</p></div>`, "", "h", 0},
	{"sheet", `<style>/* x */ .X, #y, u.z {display:none} i{color:#fff}</style><p class="w x">h</p><p id=y>i</p><u class=z>j</u> <i>k</i> <b class=z>a</b>`, "a", "h i jk", 0},
	{"sheet after the text", `<p class=x>h</p>a<style>.x{font-size:0}</style>`, "a", "h", 0},
	{"inline beats the sheet", `<style>.x{display:none}.y{display:none!important}</style><p class=x style="display:block">a<p class=y style="display:block">h`, "a", "h", 0},
	{"media rules", `<style>@media (max-width:480px){.x{display:none}} @media print{p{display:none}} @media screen{.y{display:none}}</style><p class=x>a<p class=y>h`, "a", "h", 0},
	{"chains", `<style>.dark .t{color:#fff} div i, .a.b, #x > p{display:none}</style><p class=t>a <i>b</i></p><div><i>h </i></div><u class="b a">i </u><u class=b>c</u><div id=x><p>j`, "a b c", "h i j", 0},
	{"foreign content has no raw text", `<math><style><p>a`, "a", "", 0},
	{"plain text to the end", `<plaintext><!--a`, "<!--a", "", 0},
	{"closed details", `<details><summary>a</summary>h</details><details open>b</details>`, "a b", "h", 0},
	{"hover", `<style>p:hover{display:none}</style><p>a`, "a", "", 0},
	{"link", `<a href="https://example.org/x">click</a> here`, "click https://example.org/x here", "", 0},
	{"link inside a word", `pi<a href="http://example.org">l</a>ls now`, "pills http://example.org now", "", 2},
	{"link without text", `<a href="http://example.org"> </a>a`, "a", "", 0},
	{"words in a link's target", `<a href="http://example.org/ good words">a</a> <a href="httpgood words">b</a>`, "a http://example.org/ b", "", 0},
	{"deep", strings.Repeat("<b>", 3*maxDepth) + `a <i style="display:none">h</i> b`, "a b", "h", 0},
}

func TestRender(t *testing.T) {
	var page Page
	for _, c := range cases {
		page.Render([]byte(c.html))
		if shown, hidden := spaced(page.Shown), spaced(page.Hidden); shown != c.shown || hidden != c.hidden || page.SplitWords != c.split {
			t.Errorf("%s: shows %q, hides %q, with %d split words; want %q, %q, %d", c.name, shown, hidden, page.SplitWords, c.shown, c.hidden, c.split)
		}
	}
}

func TestEditorsMarkupDoesNotCutWords(t *testing.T) {
	var page Page
	page.Render([]byte(`<span>edi</span><span>tor</span> pi<b></b>lls of<!>fer ch<i hidden>x</i>eap <a>terms</a><a>privacy</a>`))
	if page.SplitWords != 5 || page.CutWords != 3 {
		t.Errorf("%d words are split and %d cut", page.SplitWords, page.CutWords)
	}
}

func TestAsides(t *testing.T) {
	var page Page
	page.Render([]byte(`<title>a</title><img alt=b><input value=c><!--[if mso]><style>p{}</style><p>d<![endif]--><!-- no --><svg><![CDATA[e`))
	if got := spaced(page.Asides); got != "a b c d e" || spaced(page.Shown) != "" {
		t.Errorf("got %q", got)
	}
}

func FuzzRender(f *testing.F) {
	for _, c := range cases {
		if len(c.html) < 1000 {
			f.Add([]byte(c.html))
		}
	}
	for _, style := range append(hidingStyles, honestStyles...) {
		f.Add([]byte(`<p style="` + style + `">a`))
	}
	var reused Page
	f.Fuzz(func(t *testing.T, source []byte) {
		before := string(source)
		var fresh Page
		fresh.Render(source)
		reused.Render(source)
		if string(source) != before || string(fresh.Shown) != string(reused.Shown) || string(fresh.Hidden) != string(reused.Hidden) {
			t.Error("rendering changed the source, or depends on the page before")
		}
	})
}
