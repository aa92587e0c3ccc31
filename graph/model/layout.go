package model

import "streakd/internal/layout"

type FieldLayout struct{ layout.FieldDescription }

func (f *FieldLayout) Type() string { return f.Field.Type.String() }

type RecordLayout struct{ layout.Description }

func NewLayout(records []layout.Description) []RecordLayout {
	return convert(records, func(d layout.Description) RecordLayout { return RecordLayout{d} })
}

func (r *RecordLayout) Fields() []FieldLayout {
	return convert(r.Description.Fields, func(f layout.FieldDescription) FieldLayout { return FieldLayout{f} })
}
