package layout

import (
	"math/bits"
	"time"

	"streakd/internal/civil"
	"streakd/internal/days"
)

// MonthType and MonthOffset are the arguments of the BITFIELD GET that reads a whole month.
const (
	MonthType   = "u31"
	MonthOffset = "0"
)

const monthWidth = 31

var (
	monthRecord = &Record{Name: "month", Suffix: "{month}", Doc: "One key a month, named yyyyMM: the key that SETBIT services write."}
	_           = monthRecord.builtIn("signed", 1, monthWidth, "Element day - 1 is 1 when the day is signed or made up.")
	wholeMonth  = Slot{Type: Type{Width: monthWidth}, Count: 1}

	marksRecord = &Record{Name: "marks", Suffix: marksSuffix + "{year}", Doc: "One key a year, only for users who have a made-up or frozen day in it."}
	madeUpField = marksRecord.builtIn("madeUp", monthWidth, 12, "A month an element, day 1 in the highest bit: the days that were made up.")
	frozenField = marksRecord.builtIn("frozen", monthWidth, 12, "Likewise, the days that are frozen.")
)

// SignedMask turns BITFIELD's answer for a month into a mask, less any bit past the month's last day.
func SignedMask(month civil.Month, value int64) uint32 {
	if value == 0 {
		return 0
	}
	return flip(uint32(value)) & days.Through(month.Len())
}

// DecodeMonth is SignedMask for a month key that was read as a string.
func DecodeMonth(month civil.Month, data []byte) uint32 {
	return SignedMask(month, wholeMonth.Get(data, 0))
}

func EncodeMonth(signed uint32) []byte {
	return wholeMonth.Set(nil, 0, int64(flip(signed)))
}

// DecodeMarks fills in the marks of those of the year's months that the sheet has.
func DecodeMarks(sheet days.Sheet, year int, data []byte) {
	january := civil.NewMonth(year, time.January)
	for i := range 12 {
		if m := january + civil.Month(i); sheet.Span().Contains(m) {
			month := sheet.Edit(m)
			month.MadeUp = SignedMask(m, madeUpField.Get(data, i))
			month.Frozen = SignedMask(m, frozenField.Get(data, i))
		}
	}
}

func EncodeMarks(sheet days.Sheet, year int) []byte {
	data := make([]byte, marksRecord.Bytes())
	for i := range 12 {
		month := sheet.Month(civil.NewMonth(year, time.January) + civil.Month(i))
		madeUpField.Set(data, i, int64(flip(month.MadeUp)))
		frozenField.Set(data, i, int64(flip(month.Frozen)))
	}
	return data
}

// flip converts between Redis's order, day 1 in the highest of 31 bits, and a mask's, day 1 in the lowest.
func flip(mask uint32) uint32 { return bits.Reverse32(mask) >> (32 - monthWidth) }
