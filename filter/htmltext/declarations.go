package htmltext

import "bytes"

// property is a CSS property, or a group of them, that can hide text.
type property uint8

const (
	display    property = iota // 0 is none
	visibility                 // 0 is hidden
	overflow                   // 0 is hidden
	clip                       // 0 is clipped or scaled to nothing
	position                   // 0 is static
	offset                     // the largest distance from the normal place
	indent                     // the most negative margin or indent
	height
	maxHeight
	width
	maxWidth
	fontSize
	fontScale
	opacity
	ink
	paper
	properties
)

// declarations holds the value of each property that a rule or a style attribute gives.
type declarations struct {
	given, important uint32
	values           [properties]float32 // a colour's 24 bits fit exactly
	forcing          bool                // the declaration being read is !important
}

func (d *declarations) has(p property) bool { return d.given&(1<<p) != 0 }

func (d *declarations) set(p property, value float32) {
	if d.forcing {
		d.important |= 1 << p
	} else if d.important&(1<<p) != 0 {
		return
	}
	d.given |= 1 << p
	d.values[p] = value
}

func (d *declarations) setUnless(p property, hidden bool) {
	if hidden {
		d.set(p, 0)
	} else {
		d.set(p, 1)
	}
}

// override lays a later rule over d.
func (d *declarations) override(later *declarations) {
	for p := range properties {
		if later.has(p) {
			d.forcing = later.important&(1<<p) != 0
			d.set(p, later.values[p])
		}
	}
	d.forcing = false
}

// parse reads a lower-case declaration list, which it may rewrite.
func (d *declarations) parse(css []byte) {
	if len(css) == 0 {
		return
	}
	for declaration := range bytes.SplitSeq(dropComments(css), []byte{';'}) {
		if name, value, ok := bytes.Cut(declaration, []byte{':'}); ok {
			value, _, d.forcing = bytes.Cut(value, []byte{'!'})
			d.declare(bytes.TrimSpace(name), bytes.TrimSpace(value))
		}
	}
	d.forcing = false
}

func (d *declarations) declare(name, value []byte) {
	switch string(name) {
	case "display":
		if isDisplayType(value) {
			d.setUnless(display, string(value) == "none")
		}
	case "visibility":
		d.setUnless(visibility, string(value) == "hidden" || string(value) == "collapse")
	case "overflow", "overflow-x", "overflow-y":
		d.setUnless(overflow, string(value) != "visible")
	case "position":
		d.setUnless(position, string(value) == "static")
	case "clip", "clip-path", "transform":
		d.setUnless(clip, clipsAll(value))
	case "left", "top", "right", "bottom":
		if pixels, relative, ok := parseLength(value); ok && !relative && max(pixels, -pixels) > d.values[offset] {
			d.set(offset, max(pixels, -pixels))
		}
	case "text-indent", "margin-left", "margin-top":
		if pixels, _, ok := parseLength(value); ok && pixels < d.values[indent] {
			d.set(indent, pixels)
		}
	case "height":
		d.setLength(height, value)
	case "max-height":
		d.setLength(maxHeight, value)
	case "width":
		d.setLength(width, value)
	case "max-width":
		d.setLength(maxWidth, value)
	case "font-size":
		if !d.setFontSize(value) && len(value) > 0 && string(value) != "inherit" {
			d.set(fontSize, rootStyle.fontSize) // a keyword, all of which are readable
		}
	case "font":
		for word := range bytes.FieldsSeq(value) {
			size, _, _ := bytes.Cut(word, []byte{'/'})
			isWeight := len(size) == 3 && bytes.HasSuffix(size, []byte("00"))
			if !isWeight && d.setFontSize(size) {
				break
			}
		}
	case "opacity":
		if share, ok := parseShare(value); ok {
			d.set(opacity, share)
		}
	case "color", "-webkit-text-fill-color":
		if c, ok := parseColour(value, false); ok {
			d.set(ink, float32(c))
		}
	case "background", "background-color", "background-image":
		if bytes.Contains(value, []byte("url(")) || bytes.Contains(value, []byte("gradient(")) {
			d.set(paper, float32(unknown))
		} else if c, ok := findColour(value); ok {
			d.set(paper, float32(c))
		}
	}
}

func (d *declarations) setLength(p property, value []byte) {
	if pixels, _, ok := parseLength(value); ok {
		d.set(p, pixels)
	}
}

func (d *declarations) setFontSize(value []byte) bool {
	pixels, relative, ok := parseLength(value)
	if ok && relative {
		d.set(fontScale, pixels/rootStyle.fontSize)
	} else if ok {
		d.set(fontSize, pixels)
	}
	return ok
}

// isDisplayType tells real values from nonsense, which browsers ignore.
func isDisplayType(value []byte) bool {
	for _, start := range [...]string{"none", "block", "inline", "table", "flex", "grid", "list-item", "contents", "initial", "unset", "inherit", "-webkit-"} {
		if bytes.HasPrefix(value, []byte(start)) {
			return true
		}
	}
	return false
}

func clipsAll(value []byte) bool {
	for _, nothing := range []string{"rect(0", "rect(1px", "inset(50%", "inset(100%", "circle(0)", "scale(0)", "scale(0,"} {
		if bytes.HasPrefix(value, []byte(nothing)) {
			return true
		}
	}
	return false
}
