package htmltext

import (
	"bytes"
	"strconv"
)

// parseLength gives pixels. A relative length is given as if its base were the root font size.
func parseLength(value []byte) (pixels float32, relative, ok bool) {
	if inner, found := bytes.CutPrefix(value, []byte("calc(")); found && !bytes.ContainsAny(inner, "+*") {
		value = bytes.TrimSuffix(inner, []byte{')'})
	}
	number, unit, ok := parseNumber(value)
	switch string(unit) {
	case "em", "ex", "ch":
		return number * rootStyle.fontSize, true, ok
	case "%":
		return number * rootStyle.fontSize / 100, true, ok
	case "rem", "pc":
		number *= rootStyle.fontSize
	case "pt":
		number *= 4.0 / 3
	case "mm":
		number *= 3.8
	case "vw", "vh":
		number *= 8
	case "cm":
		number *= 38
	case "in":
		number *= 96
	}
	return number, false, ok
}

// parseShare reads a number from 0 to 1, or a percentage.
func parseShare(value []byte) (float32, bool) {
	number, unit, ok := parseNumber(value)
	if string(unit) == "%" {
		number /= 100
	}
	return number, ok
}

func parseNumber(value []byte) (number float32, unit []byte, ok bool) {
	end := 0
	for end < len(value) && (value[end] >= '0' && value[end] <= '9' || value[end] == '.' || value[end] == '-' || value[end] == '+') {
		end++
	}
	if end == 0 {
		return 0, nil, false
	}
	parsed, err := strconv.ParseFloat(string(value[:end]), 32)
	return float32(parsed), value[end:], err == nil
}
