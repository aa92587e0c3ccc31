package testbed

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

const (
	loopback = "127.0.0.1"

	// Ports come from below the range that kernels give to outgoing connections, so that none is taken
	// while its server is down for a restart.
	firstPort = 12000
	portCount = 10000

	// A Cluster node also listens this far above its port.
	clusterBusOffset = 10000
)

var portsHandedOut sync.Map

// freePort returns a loopback port that nothing listens on, and whose Cluster bus port is free too.
func freePort() (int, error) {
	for range 100 {
		port := firstPort + rand.IntN(portCount)
		if _, taken := portsHandedOut.LoadOrStore(port, true); !taken && isFree(port) && isFree(port+clusterBusOffset) {
			return port, nil
		}
	}
	return 0, errors.New("no free loopback port")
}

func isFree(port int) bool {
	listener, err := net.Listen("tcp", loopbackAddr(port))
	return err == nil && listener.Close() == nil
}

func loopbackAddr(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// accepts reports why nothing takes connections at addr, if nothing does.
func accepts(ctx context.Context, addr string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return err
	}
	return conn.Close()
}
