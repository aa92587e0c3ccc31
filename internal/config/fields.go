package config

import (
	"fmt"
	"math"
	"regexp"

	"streakd/internal/layout"
)

// namePattern keeps a name plain enough for a table, a log line and a command line.
var namePattern = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.:-]{0,63}$`)

func parseName(text string) (string, error) {
	if !namePattern.MatchString(text) {
		return "", fmt.Errorf("%q is not a name: use up to 64 letters, digits and _ . : -", text)
	}
	return text, nil
}

// readFields leaves out a field that has a fault, so that it causes no overlaps of its own.
func readFields(list value, read func(value) *layout.Field) []*layout.Field {
	var fields []*layout.Field
	for _, item := range list.list() {
		known := len(*list.problems)
		if field := read(item); len(*list.problems) == known && item.given() {
			fields = append(fields, field)
		}
	}
	return fields
}

func readField(s section) (*layout.Field, section) {
	name := parsed(s.key("name").required(), "", parseName)
	s = s.named(name)
	return &layout.Field{
		Slot:     layout.Slot{Name: name, Type: layout.Bit, Count: 1},
		Overflow: layout.Fail,
		Access:   choice(s.key("access"), layout.Private, layout.Private, layout.Readable, layout.Writable),
		Line:     s.line,
	}, s
}

// farthest only keeps the arithmetic safe; the registry has the real limit, and the reason for it.
const farthest = math.MaxInt32

func readFlag(v value) *layout.Field {
	f, s := readField(v.section("name", "type", "offset", "count", "access", "overflow", "labels", "doc"))
	f.Type = parsed(s.key("type").required(), layout.Bit, layout.ParseType)
	f.Offset = number(s.key("offset").required(), 0, 0, farthest)
	f.Count = number(s.key("count"), 1, 1, layout.MaxBits)
	f.Overflow = choice(s.key("overflow"), layout.Fail, layout.Fail, layout.Saturate, layout.Wrap)
	f.Labels = listOf(s.key("labels"), value.text)
	f.Doc = s.key("doc").required().text()
	return f
}

func readTag(v value) *layout.Field {
	f, s := readField(v.section("name", "bit", "access", "doc"))
	f.Offset = number(s.key("bit").required(), 0, 0, farthest)
	f.Doc = s.key("doc").text()
	return f
}
