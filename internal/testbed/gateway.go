package testbed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// GatewayOptions says how to run the gateway's binary.
type GatewayOptions struct {
	// Flags are by name, without dashes: {"redis": url}. They replace the defaults of the same name.
	Flags map[string]string
	// Settings is the text of streakd.yaml; with none there is no file.
	Settings string
	// Env holds further environment variables, as NAME=value.
	Env []string
}

// GatewayProcess is the real binary in a folder of its own. It keeps its address and data over restarts.
type GatewayProcess struct {
	URL        string
	Addr       string
	MetricsURL string
	// Dir is the working folder, which holds streakd.yaml and the data folder.
	Dir string
	// Flags may be changed before the next Start or Command.
	Flags map[string]string

	binary  string
	env     []string
	process *process
	client  *http.Client
}

// Gateway starts a gateway that lasts as long as the test.
func Gateway(t testing.TB, options GatewayOptions) *GatewayProcess {
	t.Helper()
	gateway, err := StartGateway(options)
	return forTest(t, gateway, err)
}

// StartGateway starts a gateway and waits until it is ready.
func StartGateway(options GatewayOptions) (*GatewayProcess, error) {
	gateway, err := NewGateway(options)
	if err != nil {
		return nil, err
	}
	if err := gateway.Start(); err != nil {
		gateway.Close()
		return nil, err
	}
	return gateway, nil
}

// NewGateway prepares a gateway without starting it. The first call builds the binary.
func NewGateway(options GatewayOptions) (*GatewayProcess, error) {
	binary, err := gatewayBinary()
	if err != nil {
		return nil, err
	}
	port, portErr := freePort()
	metricsPort, metricsPortErr := freePort()
	if err := errors.Join(portErr, metricsPortErr); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "streakd-gateway-")
	if err != nil {
		return nil, err
	}
	addr, metricsAddr := loopbackAddr(port), loopbackAddr(metricsPort)
	g := &GatewayProcess{
		URL: "http://" + addr, Addr: addr, MetricsURL: "http://" + metricsAddr + "/metrics", Dir: dir,
		Flags:  map[string]string{"listen": addr, "metrics-listen": metricsAddr, "jwt-secret": JWTSecret},
		binary: binary, env: options.Env, client: newHTTPClient(),
	}
	maps.Copy(g.Flags, options.Flags)
	if options.Settings != "" {
		if err := g.WriteSettings(options.Settings); err != nil {
			g.Close()
			return nil, err
		}
	}
	return g, nil
}

// WriteSettings replaces the gateway's streakd.yaml.
func (g *GatewayProcess) WriteSettings(text string) error {
	return os.WriteFile(filepath.Join(g.Dir, "streakd.yaml"), []byte(text), 0o600)
}

// Command returns a command of the binary, such as "export", on this gateway's stores and settings.
// The flags go as environment variables, which a command that has no use for one ignores.
func (g *GatewayProcess) Command(args ...string) *exec.Cmd {
	const prefix = "STREAKD_"
	cmd := exec.Command(g.binary, args...)
	cmd.Dir = g.Dir
	// The developer's own variables could point at real data.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, prefix) })
	for name, value := range g.Flags {
		cmd.Env = append(cmd.Env, prefix+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))+"="+value)
	}
	cmd.Env = append(cmd.Env, g.env...)
	signalWhenOrphaned(cmd, syscall.SIGKILL)
	return cmd
}

// Start starts serving, and waits until /readyz says so.
func (g *GatewayProcess) Start() error {
	if g.Running() {
		return fmt.Errorf("the gateway at %s is running already", g.Addr)
	}
	started, err := launch(g.Command("serve"), filepath.Join(g.Dir, "log"), syscall.SIGKILL)
	if err != nil {
		return err
	}
	g.process = started
	return started.awaitReady(func(ctx context.Context) error {
		_, err := g.get(ctx, g.URL+"/readyz")
		return err
	})
}

// Running reports whether the process has started and not ended.
func (g *GatewayProcess) Running() bool { return g.process != nil && g.process.running() }

// PID is the id of the process that was last started.
func (g *GatewayProcess) PID() int { return g.process.pid() }

// Log returns all that the gateway has written while serving, over every start.
func (g *GatewayProcess) Log() string { return g.process.log() }

// Terminate sends SIGTERM and waits. It is an error if the gateway does not end cleanly.
func (g *GatewayProcess) Terminate() error {
	g.CloseIdleConnections()
	return g.process.stop(syscall.SIGTERM)
}

// Kill is kill -9.
func (g *GatewayProcess) Kill() {
	if g.process != nil {
		g.process.kill()
	}
	g.CloseIdleConnections()
}

// Close kills the gateway and removes its folder.
func (g *GatewayProcess) Close() {
	g.Kill()
	_ = os.RemoveAll(g.Dir)
}
