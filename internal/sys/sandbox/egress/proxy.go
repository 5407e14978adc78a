// Package egress is the only network that a sandboxed command has: an HTTP proxy
// that reaches public addresses and the user's registries, and nothing else.
package egress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/net/netutil"
)

const (
	// maxConnections keeps a command from using up the files that this process may open.
	maxConnections = 512
	maxRefusals    = 5
	headerTimeout  = time.Minute
)

// A Proxy serves one command. It is safe for concurrent use.
type Proxy struct {
	Settings Settings // that it was made with

	registries  []string // host:port
	upstream    func(*url.URL) (*url.URL, error)
	resolve     func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial        dialFunc
	ownNetworks func() ([]netip.Prefix, error)

	mu      sync.Mutex
	refused []string
}

// New returns a proxy that follows the user's settings. The password of the
// user's own proxy stays here, outside the sandbox.
func New(s Settings) *Proxy {
	return &Proxy{
		Settings: s, registries: s.registryHosts(), upstream: s.upstream(),
		resolve: net.DefaultResolver.LookupNetIP, dial: new(net.Dialer).DialContext, ownNetworks: ownNetworks,
	}
}

// Refused returns the first few hosts that were refused, each with its port. They
// are as the command asked for them, so they are untrusted text.
func (p *Proxy) Refused() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.refused)
}

func (p *Proxy) refuse(address string) {
	address = fmt.Sprintf("%.100s", address)
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.refused) < maxRefusals && !slices.Contains(p.refused, address) {
		p.refused = append(p.refused, address)
	}
}

// Serve answers proxy requests until ctx is done, and then closes the listener
// and all connections.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener) {
	// The user's proxy gets a plain request for a registry, since many allow a tunnel to port 443 only.
	registries := &http.Transport{
		Proxy:       func(r *http.Request) (*url.URL, error) { return p.upstream(r.URL) },
		DialContext: p.dial, DisableCompression: true,
	}
	others := &http.Transport{
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return p.connect(ctx, &url.URL{Scheme: "http", Host: address})
		},
		DisableCompression: true, DisableKeepAlives: true,
	}
	defer registries.CloseIdleConnections()
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method == http.MethodConnect:
				p.tunnel(ctx, w, r)
			case r.URL.Scheme != "http":
				http.Error(w, "This is a proxy: send CONNECT, or a whole http URL.", http.StatusBadRequest)
			case p.isRegistry(r.URL):
				relay(w, r, registries)
			default:
				relay(w, r, others)
			}
		}),
		ReadHeaderTimeout: headerTimeout, ErrorLog: silent,
	}
	context.AfterFunc(ctx, func() { server.Close() })
	_ = server.Serve(netutil.LimitListener(listener, maxConnections)) // the command reports a proxy that is gone
}

// Forward joins each connection to one of the user's registries, until ctx is done.
func (p *Proxy) Forward(ctx context.Context, listener net.Listener, registry string) {
	listener = netutil.LimitListener(listener, maxConnections)
	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			if server, err := p.connect(ctx, &url.URL{Host: registry}); err == nil {
				join(ctx, client, client, server)
			}
		}()
	}
}

// silent keeps a command's broken requests off the user's terminal.
var silent = log.New(io.Discard, "", 0)

func relay(w http.ResponseWriter, r *http.Request, transport http.RoundTripper) {
	unchanged := func(*httputil.ProxyRequest) {}
	(&httputil.ReverseProxy{Rewrite: unchanged, Transport: transport, ErrorHandler: fail, ErrorLog: silent}).ServeHTTP(w, r)
}

func (p *Proxy) tunnel(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	server, err := p.connect(r.Context(), &url.URL{Scheme: "https", Host: r.URL.Host})
	if err != nil {
		fail(w, r, err)
		return
	}
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		server.Close()
		return
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n") // join ends at once if the client has gone
	join(ctx, client, buffered, server)
}

// fail leaves out the text of a network error, which names the user's proxy and
// resolver. What a command is told may end up in a review.
func fail(w http.ResponseWriter, r *http.Request, err error) {
	if errors.Is(err, errRefused) {
		http.Error(w, fmt.Sprintf("mergelens refused %s: %v.", r.URL.Host, errRefused), http.StatusForbidden)
		return
	}
	http.Error(w, fmt.Sprintf("mergelens could not reach %s.", r.URL.Host), http.StatusBadGateway)
}

// join copies in both directions until either side ends, and then closes both.
func join(ctx context.Context, client net.Conn, fromClient io.Reader, server net.Conn) {
	ctx, stop := context.WithCancel(ctx)
	pass := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from)
		stop()
	}
	go pass(server, fromClient)
	go pass(client, server)
	<-ctx.Done()
	client.Close()
	server.Close()
}
