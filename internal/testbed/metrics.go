package testbed

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Metric returns the value of one of the gateway's Prometheus series, such as "go_goroutines".
func (g *GatewayProcess) Metric(ctx context.Context, series string) (float64, error) {
	page, err := g.get(ctx, g.MetricsURL)
	if err != nil {
		return 0, err
	}
	for line := range strings.Lines(string(page)) {
		if value, found := strings.CutPrefix(line, series+" "); found {
			return strconv.ParseFloat(strings.TrimSpace(value), 64)
		}
	}
	return 0, fmt.Errorf("the gateway has no metric %s", series)
}
