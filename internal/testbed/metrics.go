package testbed

import (
	"context"
	"fmt"
	"os"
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

// PeakMemory returns the most bytes that a running process has had resident. It needs Linux.
func PeakMemory(pid int) (int64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, fmt.Errorf("reading a process's memory needs Linux: %w", err)
	}
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, err = fmt.Sscan(line, &kibibytes)
	return kibibytes << 10, err
}
