package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/mergelens/mergelens/internal/sys/proc"
	"github.com/mergelens/mergelens/internal/sys/sandbox/egress"
)

// Under bubblewrap, a command has a network namespace with nothing but a loopback.
// The bridge is this same program, run in there before the command. It opens
// listeners on that loopback, hands them out over a Unix socket, and then becomes
// the command. The proxy accepts on them from outside.
const (
	// bridgeArgument looks like a flag, so a test binary that does not call Bridge stops at it.
	bridgeArgument = "-sandbox-bridge"
	bridgeSocket   = 3 // the first of a process's extra files

	// firstOpenPort is the lowest on which the bridge may listen, having no privileges.
	firstOpenPort = 1024
)

// bridgedProxy is where a command finds the proxy.
var bridgedProxy = netip.MustParseAddrPort("127.0.0.1:31280")

// Bridge does not return in a process that was started as a sandbox's bridge, and
// does nothing in any other. A program that gives commands a network calls it first
// in main, or in TestMain.
func Bridge() {
	if len(os.Args) < 4 || os.Args[1] != bridgeArgument {
		return
	}
	err := handOutListeners(strings.Split(os.Args[2], ","))
	if err == nil {
		err = syscall.Exec(os.Args[3], os.Args[3:], os.Environ())
	}
	fmt.Fprintln(os.Stderr, "mergelens could not give the sandbox its proxy:", err)
	os.Exit(1)
}

func handOutListeners(addresses []string) error {
	defer syscall.Close(bridgeSocket)
	for _, address := range addresses {
		listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.MustParseAddrPort(address)))
		if err != nil {
			return err
		}
		file, err := listener.File()
		if err != nil {
			return err
		}
		err = syscall.Sendmsg(bridgeSocket, []byte{0}, syscall.UnixRights(int(file.Fd())), nil, 0)
		if err := errors.Join(err, file.Close(), listener.Close()); err != nil {
			return err
		}
	}
	return nil
}

// runBridged runs a process whose Argv is a shell's. The launcher starts a sandbox
// that has this program at bridgePath.
func runBridged(ctx context.Context, launcher []string, process proc.Command, proxy *egress.Proxy) error {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_SEQPACKET|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("make a socket for the sandbox's proxy: %w", err)
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "bridge"), os.NewFile(uintptr(ends[1]), "bridge")
	defer ours.Close()

	serving, stop := context.WithCancel(ctx)
	addresses := []string{bridgedProxy.String()}
	servers := []func(net.Listener){func(l net.Listener) { proxy.Serve(serving, l) }}
	for at, registry := range proxy.Settings.LoopbackRegistries() {
		if at.Port() >= firstOpenPort && at != bridgedProxy {
			addresses = append(addresses, at.String())
			servers = append(servers, func(l net.Listener) { proxy.Forward(serving, l, registry) })
		}
	}
	var group sync.WaitGroup
	group.Go(func() {
		for _, serve := range servers {
			listener, err := receiveListener(ends[0])
			if err != nil {
				return // the bridge says why, and fails
			}
			group.Go(func() { serve(listener) })
		}
	})

	process.Argv = slices.Concat(launcher, []string{bridgePath, bridgeArgument, strings.Join(addresses, ",")}, process.Argv)
	process.Env = append(process.Env, proxy.Settings.Through(bridgedProxy.String())...)
	process.ExtraFiles = []*os.File{theirs}
	err = proc.Run(ctx, process)

	stop()
	_ = syscall.Shutdown(ends[0], syscall.SHUT_RDWR) // ends the wait for a bridge that never ran
	theirs.Close()
	group.Wait()
	return err
}

func receiveListener(socket int) (net.Listener, error) {
	control := make([]byte, syscall.CmsgSpace(4))
	_, size, _, _, err := syscall.Recvmsg(socket, make([]byte, 1), control, syscall.MSG_CMSG_CLOEXEC)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) == 0 {
		return nil, errors.New("the bridge sent no listener")
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fds[0]), "listener")
	defer file.Close()
	return net.FileListener(file)
}
