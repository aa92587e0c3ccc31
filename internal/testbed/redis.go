package testbed

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
)

// RedisOptions says how a Redis server differs from the plainest one, which keeps nothing on disk.
type RedisOptions struct {
	Password string
	// TLS, when set, is the certificate of a server that accepts nothing but TLS.
	TLS *Certificate
	// Args are added to the command line, as in "--maxmemory", "10mb".
	Args []string
}

// RedisServer is one redis-server or valkey-server process.
type RedisServer struct {
	URL  string
	Addr string

	options RedisOptions
	program string
	dir     string
	port    int
	args    []string
	process *process
	client  *redis.Client
}

// Redis starts a server that lasts as long as the test.
func Redis(t testing.TB, extraArgs ...string) *RedisServer {
	t.Helper()
	return RedisWith(t, RedisOptions{Args: extraArgs})
}

// RedisWith is Redis with a password or TLS.
func RedisWith(t testing.TB, options RedisOptions) *RedisServer {
	t.Helper()
	server, err := StartRedis(options)
	return forTest(t, server, err)
}

// StartRedis starts a server and waits until it answers.
func StartRedis(options RedisOptions) (*RedisServer, error) {
	return startRedis(options, "save \"\"\nappendonly no\nrepl-diskless-sync-delay 0\n")
}

// startRedis takes a configuration file's text as well as options, because a sentinel must have a file.
func startRedis(options RedisOptions, configuration string) (*RedisServer, error) {
	program, err := findProgram("redis-server", "valkey-server")
	if err != nil {
		return nil, err
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "streakd-redis-")
	if err != nil {
		return nil, err
	}
	s := &RedisServer{Addr: loopbackAddr(port), options: options, program: program, dir: dir, port: port}
	s.URL = options.url("", s.Addr, nil)
	configurationPath := filepath.Join(dir, "redis.conf")
	s.args = slices.Concat([]string{configurationPath}, options.listenArgs(port), options.Args)
	s.client = redis.NewClient(s.clientOptions())
	if err = os.WriteFile(configurationPath, []byte(configuration), 0o600); err == nil {
		err = s.Start()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Client returns a client that is closed with the server.
func (s *RedisServer) Client() *redis.Client { return s.client }

// Kill ends the server at once, as a crash would.
func (s *RedisServer) Kill() {
	if s.process != nil {
		s.process.kill()
	}
}

// Start starts a killed server again on the same port. It holds the last Snapshot, or nothing.
func (s *RedisServer) Start() error {
	if s.process != nil && s.process.running() {
		return fmt.Errorf("the Redis at %s is running already", s.Addr)
	}
	cmd := exec.Command(s.program, s.args...)
	cmd.Dir = s.dir
	started, err := launch(cmd, filepath.Join(s.dir, "log"), syscall.SIGKILL)
	if err != nil {
		return err
	}
	s.process = started
	return started.awaitReady(s.probe)
}

// Snapshot saves the data, for a later Start to come back with.
func (s *RedisServer) Snapshot() error { return s.client.Save(context.Background()).Err() }

// Close ends the server and removes its files.
func (s *RedisServer) Close() {
	_ = s.client.Close()
	s.Kill()
	_ = os.RemoveAll(s.dir)
}

// Info returns one field of one section of the INFO command's reply.
func (s *RedisServer) Info(ctx context.Context, section, field string) (string, error) {
	reply, err := s.client.Info(ctx, section).Result()
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(reply) {
		if value, found := strings.CutPrefix(line, field+":"); found {
			return strings.TrimSpace(value), nil
		}
	}
	return "", fmt.Errorf("INFO %s of %s has no %s", section, s.Addr, field)
}

func (s *RedisServer) expectInfo(ctx context.Context, section, field, want string) error {
	got, err := s.Info(ctx, section, field)
	if err == nil && got != want {
		return fmt.Errorf("%s of %s is %s, not %s", field, s.Addr, got, want)
	}
	return err
}

func (s *RedisServer) probe(ctx context.Context) error {
	// The client would log every refused connection.
	if err := accepts(ctx, s.Addr); err != nil {
		return err
	}
	// Another program may have taken the port first.
	if err := s.expectInfo(ctx, "server", "process_id", strconv.Itoa(s.process.pid())); err != nil {
		return err
	}
	return s.client.Ping(ctx).Err()
}

func (s *RedisServer) clientOptions() *redis.Options {
	return &redis.Options{Addr: s.Addr, Password: s.options.Password, TLSConfig: s.options.clientTLS()}
}

func (o RedisOptions) clientTLS() *tls.Config {
	if o.TLS == nil {
		return nil
	}
	return o.TLS.ClientConfig()
}

func (o RedisOptions) listenArgs(port int) []string {
	args := []string{"--bind", loopback}
	if o.Password != "" {
		args = append(args, "--requirepass", o.Password, "--masterauth", o.Password)
	}
	if o.TLS == nil {
		return append(args, "--port", strconv.Itoa(port))
	}
	return append(args, "--port", "0", "--tls-port", strconv.Itoa(port),
		"--tls-cert-file", o.TLS.CertFile, "--tls-key-file", o.TLS.KeyFile, "--tls-ca-cert-file", o.TLS.CertFile,
		"--tls-auth-clients", "no", "--tls-replication", "yes", "--tls-cluster", "yes")
}

// url spells an address as the gateway's --redis flag takes it. The topology is "", "+sentinel" or "+cluster".
func (o RedisOptions) url(topology, addr string, query url.Values) string {
	address := url.URL{Scheme: "redis" + topology, Host: addr, RawQuery: query.Encode()}
	if o.TLS != nil {
		address.Scheme = "rediss" + topology
	}
	if o.Password != "" {
		address.User = url.UserPassword("", o.Password)
	}
	return address.String()
}

func (o RedisOptions) withArgs(args ...string) RedisOptions {
	o.Args = slices.Concat(o.Args, args)
	return o
}

func addrsOf(servers []*RedisServer) []string {
	addrs := make([]string, len(servers))
	for i, server := range servers {
		addrs[i] = server.Addr
	}
	return addrs
}
