package htmltext

// attributes are those of the current tag that bear on what is seen. All but the
// last two are in lower case and may be rewritten.
type attributes struct {
	style, class, id, colour, background, size, align []byte
	href, alt                                         []byte
	hidden, open, picture                             bool

	scratch []byte
}

// set keeps the first of duplicates, as browsers do.
func (a *attributes) set(name, value []byte) {
	var lower shortName
	switch string(lower.of(name)) {
	case "style":
		a.keepLower(&a.style, value)
	case "class":
		a.keepLower(&a.class, value)
	case "id":
		a.keepLower(&a.id, value)
	case "color", "text":
		a.keepLower(&a.colour, value)
	case "bgcolor":
		a.keepLower(&a.background, value)
	case "size":
		a.keepLower(&a.size, value)
	case "align":
		a.keepLower(&a.align, value)
	case "href":
		keep(&a.href, value)
	case "alt", "value":
		keep(&a.alt, value)
	case "background":
		a.picture = true
	case "open":
		a.open = true
	case "hidden":
		a.hidden = true
	}
}

func keep(field *[]byte, value []byte) {
	if *field == nil {
		*field = unescape(value)
	}
}

func (a *attributes) keepLower(field *[]byte, value []byte) {
	if *field != nil {
		return
	}
	if *field = value; len(value) > 0 {
		start := len(a.scratch)
		a.scratch = append(a.scratch, unescape(value)...)
		*field = lowerInPlace(a.scratch[start:])
	}
}
