package htmltext

import (
	"bytes"
	"encoding/hex"

	"golang.org/x/image/colornames"
)

// colour is 0xRRGGBB, or one of the two negative values.
type colour int32

const (
	black       colour = 0
	white       colour = 0xFFFFFF
	linkBlue    colour = 0x0000EE
	unknown     colour = -1 // a picture, or a notation that we do not read
	transparent colour = -2
)

// vanishesOn reports whether ink of this colour cannot be told from the paper.
func (c colour) vanishesOn(paper colour) bool {
	if c < 0 || paper < 0 {
		return c == transparent
	}
	const closest = 24 // of 255, in every channel
	for shift := 0; shift < 24; shift += 8 {
		if gap := c>>shift&0xFF - paper>>shift&0xFF; gap > closest || gap < -closest {
			return false
		}
	}
	return true
}

// parseColour reads the colour at the start of value. HTML attributes may leave out the #.
func parseColour(value []byte, attribute bool) (colour, bool) {
	if len(value) == 0 {
		return 0, false
	}
	value = bytes.TrimSpace(value)
	if name, arguments, ok := bytes.Cut(value, []byte{'('}); ok {
		return parseColourFunction(name, arguments), true
	}
	value, _, _ = bytes.Cut(value, []byte{' '})
	digits, marked := bytes.CutPrefix(value, []byte{'#'})
	if !marked {
		if named, ok := colornames.Map[string(value)]; ok {
			return mix(float32(named.R), float32(named.G), float32(named.B), 1), true
		}
		if string(value) == "transparent" {
			return transparent, true
		}
	}
	if len(digits) == 3 || len(digits) == 4 {
		var doubled [8]byte
		for i, digit := range digits {
			doubled[2*i], doubled[2*i+1] = digit, digit
		}
		digits = doubled[:2*len(digits)]
	}
	if !marked && !attribute || len(digits) != 6 && len(digits) != 8 {
		return 0, false
	}
	rgba := [4]byte{3: 255}
	_, err := hex.Decode(rgba[:], digits)
	return mix(float32(rgba[0]), float32(rgba[1]), float32(rgba[2]), float32(rgba[3])/255), err == nil
}

// findColour reads the colour among the words of a shorthand.
func findColour(value []byte) (colour, bool) {
	for word := range bytes.FieldsSeq(value) {
		if bytes.IndexByte(word, '(') >= 0 {
			return parseColour(value[bytes.Index(value, word):], false)
		}
		if c, ok := parseColour(word, false); ok {
			return c, true
		}
	}
	return 0, false
}

func parseColourFunction(name, arguments []byte) colour {
	values, count := [4]float32{3: 1}, 0
	for argument := range bytes.FieldsFuncSeq(arguments, func(r rune) bool { return r == ',' || r == ' ' || r == '/' || r == ')' }) {
		number, unit, ok := parseNumber(argument)
		if !ok || count == len(values) {
			break
		}
		if string(unit) == "%" {
			if number /= 100; count < 3 {
				number *= 255
			}
		}
		values[count] = number
		count++
	}
	switch light := values[2]; {
	case count < 3:
	case bytes.HasPrefix(name, []byte("rgb")):
		return mix(values[0], values[1], values[2], values[3])
	case bytes.HasPrefix(name, []byte("hsl")) && (values[1] < 12 || light > 240 || light < 12 || values[3] < faintest):
		return mix(light, light, light, values[3]) // the hue hardly shows
	}
	return unknown
}

func mix(red, green, blue, alpha float32) colour {
	if alpha < faintest {
		return transparent
	}
	channel := func(value float32) colour { return colour(min(max(value, 0), 255)) }
	return channel(red)<<16 | channel(green)<<8 | channel(blue)
}
