package acceptance

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"streakd/internal/gateway/gatewaytest"
)

var (
	recipeSettings = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	// recipeRow captures the dates, the wallet and the items. Only a table's heading has no digit in it.
	recipeRow = regexp.MustCompile(`(?m)^\| (.*?\d.*?) \|(.*)\|(.*)\|$`)
)

func TestRecipesPayWhatTheManualSays(t *testing.T) {
	t.Parallel()
	_, recipes, _ := strings.Cut(gatewaytest.RepositoryFile(t, "docs/campaigns.md"), "\n## Recipes\n")
	sections := strings.Split(recipes, "\n### ")[1:]
	require.NotEmpty(t, sections)
	for _, section := range sections {
		title, _, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			block, rows := recipeSettings.FindStringSubmatch(section), recipeRow.FindAllStringSubmatch(section, -1)
			require.NotEmpty(t, block, "a recipe needs settings")
			require.NotEmpty(t, rows, "a recipe needs a table of what it pays")
			s := openSite(t, gatewaytest.Embedded(t), block[1])
			for _, row := range rows {
				u := s.stranger(t)
				dates, isMember := strings.CutSuffix(row[1], " as a member")
				if isMember {
					u.do(setMember(true))
				}
				u.signInOn(strings.Split(strings.ReplaceAll(dates, " to ", ".."), ", ")...)
				u.expect(walletFields, strings.TrimSpace(strings.ReplaceAll(row[2], " | ", " ")))
				items := values(u.read("ledger(first: 100) { nodes { item } }"))
				require.Equal(t, strings.Fields(row[3]), strings.Fields(strings.ReplaceAll(items, "null", "")), row[1])
			}
		})
	}
}
