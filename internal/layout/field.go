// Package layout is the BITFIELD registry: the only place that spells a Redis key or computes a bit offset.
// It does no I/O, and knows nothing of the rules that give the bits their values.
package layout

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
)

// MaxWidth keeps every value exact in JSON, JavaScript and Lua.
const MaxWidth = 53

// Type is an integer type as BITFIELD writes it: u5, i8.
type Type struct {
	Signed bool
	Width  int
}

// Bit is the type of a tag.
var Bit = Type{Width: 1}

var typePattern = regexp.MustCompile(`^[ui][1-9][0-9]?$`)

func ParseType(text string) (Type, error) {
	if typePattern.MatchString(text) {
		if width, _ := strconv.Atoi(text[1:]); width <= MaxWidth {
			return Type{Signed: text[0] == 'i', Width: width}, nil
		}
	}
	return Type{}, fmt.Errorf("%q is not a type: write u1 to u%d, or i1 to i%[2]d", text, MaxWidth)
}

func (t Type) String() string {
	if t.Signed {
		return "i" + strconv.Itoa(t.Width)
	}
	return "u" + strconv.Itoa(t.Width)
}

func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

func (t *Type) UnmarshalText(text []byte) (err error) {
	*t, err = ParseType(string(text))
	return err
}

func (t Type) Min() int64 {
	if t.Signed {
		return -1 << (t.Width - 1)
	}
	return 0
}

func (t Type) Max() int64 { return t.Min() + 1<<t.Width - 1 }

func (t Type) Holds(value int64) bool { return t.Min() <= value && value <= t.Max() }

// Overflow says what an add does at the end of the range, in BITFIELD's words.
type Overflow string

const (
	Fail     Overflow = "FAIL"
	Saturate Overflow = "SAT"
	Wrap     Overflow = "WRAP"
)

// Access is what a field's own user may do with it. An admin may do everything.
type Access string

const (
	Private  Access = "private"
	Readable Access = "read"
	Writable Access = "write"
)

// Slot is where a field's bits are. Stored values keep their meaning for as long as it stays the same.
type Slot struct {
	Name   string `json:"name"`
	Type   Type   `json:"type"`
	Offset int    `json:"offset"`
	Count  int    `json:"count"`
}

// Field is a slot with its documentation and rules.
type Field struct {
	Slot
	Overflow Overflow `json:"overflow"`
	Access   Access   `json:"access"`
	Labels   []string `json:"labels,omitempty"`
	Doc      string   `json:"doc"`
	// Line is where the settings file declares it.
	Line int `json:"-"`
}

// OffsetOf is the offset of an array's element.
func (s *Slot) OffsetOf(index int) int { return s.Offset + index*s.Type.Width }

// End is the first bit past the slot.
func (s *Slot) End() int { return s.OffsetOf(s.Count) }

func (s *Slot) Overlaps(other *Slot) bool { return s.Offset < other.End() && other.Offset < s.End() }

// Get reads as BITFIELD GET does: the highest bit first, and zeros past the end of the string.
func (s *Slot) Get(data []byte, index int) int64 {
	offset := s.OffsetOf(index)
	word := wordAt(data, offset/8) << (offset % 8)
	if s.Type.Signed {
		return int64(word) >> (64 - s.Type.Width)
	}
	return int64(word >> (64 - s.Type.Width))
}

// Set writes in place as BITFIELD SET does, and grows the string just enough.
func (s *Slot) Set(data []byte, index int, value int64) []byte {
	offset := s.OffsetOf(index)
	if missing := bytesFor(offset+s.Type.Width) - len(data); missing > 0 {
		data = append(data, make([]byte, missing)...)
	}
	shift := 64 - s.Type.Width - offset%8
	mask := (uint64(1)<<s.Type.Width - 1) << shift
	var word [8]byte
	binary.BigEndian.PutUint64(word[:], wordAt(data, offset/8)&^mask|uint64(value)<<shift&mask)
	copy(data[offset/8:], word[:])
	return data
}

// Add is BITFIELD INCRBY under the field's overflow rule; false means that it failed.
func (f *Field) Add(value, delta int64) (int64, bool) {
	sum, low := value+delta, f.Type.Min()
	switch f.Overflow {
	case Saturate:
		return min(max(sum, low), f.Type.Max()), true
	case Wrap:
		return low + (sum-low)&(1<<f.Type.Width-1), true
	default:
		return sum, f.Type.Holds(sum)
	}
}

func wordAt(data []byte, index int) uint64 {
	if index+8 <= len(data) {
		return binary.BigEndian.Uint64(data[index:])
	}
	var word [8]byte
	copy(word[:], data[min(index, len(data)):])
	return binary.BigEndian.Uint64(word[:])
}

func bytesFor(bits int) int { return (bits + 7) / 8 }
