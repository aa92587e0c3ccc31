package graph

import (
	"cmp"

	"github.com/vektah/gqlparser/v2/ast"

	"streakd/graph/model"
	"streakd/internal/fault"
)

// checkArguments finds what validation leaves to the fields as they run, by when a mutation has happened:
// a bad date or month, and a null variable where null is not allowed, on which gqlgen may even panic.
func (v variables) checkArguments(set ast.SelectionSet) error {
	for _, selection := range set {
		var err error
		switch s := selection.(type) {
		case *ast.Field:
			err = cmp.Or(v.checkEach(s.Arguments), v.checkDirectives(s.Directives), v.checkArguments(s.SelectionSet))
		case *ast.InlineFragment:
			err = cmp.Or(v.checkDirectives(s.Directives), v.checkArguments(s.SelectionSet))
		case *ast.FragmentSpread:
			err = cmp.Or(v.checkDirectives(s.Directives), v.checkArguments(s.Definition.SelectionSet))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v variables) checkDirectives(directives ast.DirectiveList) (err error) {
	for _, directive := range directives {
		err = cmp.Or(err, v.checkEach(directive.Arguments))
	}
	return err
}

func (v variables) checkEach(arguments ast.ArgumentList) error {
	for _, argument := range arguments {
		if err := v.checkValue(argument.Value); err != nil {
			return fault.New(fault.BadUserInput, "%s: %s", argument.Name, err)
		}
	}
	return nil
}

func (v variables) checkValue(value *ast.Value) error {
	expected := value.ExpectedType
	if expected == nil {
		return nil
	}
	if given, present := v[value.Raw]; value.Kind == ast.Variable && present && given == nil && expected.NonNull {
		return fault.New(fault.BadUserInput, "$%s must not be null", value.Raw)
	}
	if expected.NamedType == "Date" || expected.NamedType == "YearMonth" {
		given, err := value.Value(v)
		switch {
		case given == nil:
		case expected.NamedType == "Date":
			_, err = model.UnmarshalDate(given)
		default:
			_, err = model.UnmarshalYearMonth(given)
		}
		return err
	}
	for _, child := range value.Children {
		if err := v.checkValue(child.Value); err != nil {
			return err
		}
	}
	return nil
}
