package graph

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"streakd/graph/model"
	"streakd/internal/calendar"
)

// lookAhead gathers what the running field will ask of its users, so that the calendar reads it in one trip.
func lookAhead(ctx context.Context) calendar.Need {
	var need calendar.Need
	variables(graphql.GetOperationContext(ctx).Variables).gather(&need, graphql.GetFieldContext(ctx).Field.Selections)
	return need
}

func (v variables) gather(need *calendar.Need, set ast.SelectionSet) {
	v.eachField(set, func(field *ast.Field) {
		switch field.ObjectDefinition.Name {
		case "User":
			v.gatherFromUser(need, field)
		case "Streak":
			gatherFromStreak(need, field)
		default:
			v.gather(need, field.SelectionSet)
		}
	})
}

func (v variables) gatherFromUser(need *calendar.Need, field *ast.Field) {
	switch field.Name {
	case "id", "__typename":
		return
	case "flags", "tags":
		need.Fields = true
		return
	case "lastSignedOn":
		need.LastSigned = true
	case "campaigns":
		need.Campaigns = true
	case "streak":
		v.gather(need, field.SelectionSet)
	case "month":
		if month, given := argument(v, field, "month", model.UnmarshalYearMonth); given {
			need.Months = append(need.Months, month)
		}
	case "history":
		need.Histories = append(need.Histories, v.historyRange(field))
	case "periodStreak":
		period, _ := argument(v, field, "period", graphql.UnmarshalString)
		atLeast, _ := argument(v, field, "atLeast", model.UnmarshalInt)
		need.Periods = append(need.Periods, calendar.PeriodGoal{Period: calendar.Period(period), AtLeast: atLeast})
	}
	need.Days = true
}

func gatherFromStreak(need *calendar.Need, field *ast.Field) {
	switch field.Name {
	case "days", "capped":
		need.Streak = true
	case "exactDays", "startedOn":
		need.ExactStreak = true
	case "expiresAt":
		need.Expiry = true
	}
}

func (v variables) historyRange(field *ast.Field) calendar.HistoryRange {
	from, _ := argument(v, field, "from", model.UnmarshalDate)
	to, _ := argument(v, field, "to", model.UnmarshalDate)
	return calendar.HistoryRange{From: from, To: to}
}
