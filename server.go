// Command streakd is a GraphQL gateway for daily sign-in calendars and streaks.
package main

import (
	"context"
	_ "embed"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"streakd/internal/cli"
)

// version is set by `make dist`.
var version = "dev"

//go:embed streakd.yaml
var sampleSettings []byte

func main() {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the program at once.
	context.AfterFunc(ctx, stop)

	program := cli.Program{
		Version: version, SampleSettings: sampleSettings,
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Reloads: func() <-chan os.Signal {
			hangups := make(chan os.Signal, 1)
			signal.Notify(hangups, syscall.SIGHUP)
			return hangups
		},
	}
	os.Exit(program.Run(ctx, os.Args[1:]))
}
