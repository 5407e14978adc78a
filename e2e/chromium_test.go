//go:build unix

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/mergelens/mergelens/internal/testkit/realtools"
)

// A chromium is the real browser, driven over the DevTools protocol on a pipe.
type chromium struct {
	t       *testing.T
	in      *os.File
	out     *bufio.Reader
	calls   int
	session string
	events  []devtoolsMessage
}

type devtoolsMessage struct {
	ID            int
	Method        string
	Result, Error json.RawMessage
	Params        struct {
		Request struct{ URL string }
		Entry   struct{ Text string }
	}
}

func newChromium(t *testing.T) *chromium {
	t.Helper()
	if !realtools.Enabled() {
		t.Skip("needs Chromium; run `make e2e`")
	}
	pipe := func() (r, w *os.File) {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { r.Close(); w.Close() })
		return r, w
	}
	commands, in := pipe()
	out, answers := pipe()
	dir := t.TempDir()
	cmd := exec.Command("chromium", "--headless", "--remote-debugging-pipe", "--user-data-dir="+dir, //nolint:noctx // it is asked to close, so that its children end too
		"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	cmd.Env, cmd.ExtraFiles = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir}, []*os.File{commands, answers}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	answers.Close()
	t.Cleanup(func() {
		fmt.Fprint(in, `{"id":0,"method":"Browser.close"}`+"\x00")
		defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait()
	})
	if err := out.SetReadDeadline(time.Now().Add(5 * time.Minute)); err != nil {
		t.Fatal(err)
	}
	c := &chromium{t: t, in: in, out: bufio.NewReader(out)}
	target := devtools[struct{ TargetID string }](c, "Target.createTarget", `{"url":"about:blank"}`)
	c.session = devtools[struct{ SessionID string }](c, "Target.attachToTarget", fmt.Sprintf(`{"targetId":%q,"flatten":true}`, target.TargetID)).SessionID
	for _, domain := range []string{"Page", "Network", "Log"} {
		devtools[struct{}](c, domain+".enable", "{}")
	}
	return c
}

// devtools calls a method, and keeps the events that come before its answer.
func devtools[T any](c *chromium, method, params string) (result T) {
	c.t.Helper()
	c.calls++
	fmt.Fprintf(c.in, `{"id":%d,"sessionId":%q,"method":%q,"params":%s}`+"\x00", c.calls, c.session, method, params)
	for {
		line, err := c.out.ReadBytes(0)
		if err != nil {
			c.t.Fatalf("%s: %v", method, err)
		}
		var m devtoolsMessage
		if err := json.Unmarshal(line[:len(line)-1], &m); err != nil || m.Error != nil {
			c.t.Fatalf("%s: %s (%v)", method, line, err)
		}
		if m.ID == c.calls {
			if err := json.Unmarshal(m.Result, &result); err != nil {
				c.t.Fatal(err)
			}
			return result
		}
		c.events = append(c.events, m)
	}
}

// A visit is what came of opening a page.
type visit struct {
	Text      string
	ScriptRan bool // a script set window.owned
	Active    int  // elements that load or run something, or link to neither the web nor a draft
	Styled    bool
	Overflows bool // on a phone's screen

	requests   []string // but for the page itself, and whether or not they were blocked
	complaints []string
}

const inspection = `new Promise(loaded => document.readyState == "complete" ? loaded() : addEventListener("load", loaded)).then(() => {
	document.querySelectorAll("details").forEach(d => d.open = true)
	const ownDraft = "a.open[href^='file:///'][href*='/drafts/'][href$='.html']"
	return {
		text: document.body.innerText,
		scriptRan: "owned" in window,
		active: document.querySelectorAll("script, img, iframe, object, link, form, [onerror], a:not([href^='http'], " + ownDraft + ")").length,
		styled: getComputedStyle(document.body).maxWidth != "none",
		overflows: document.documentElement.scrollWidth > innerWidth,
	}
})`

func (c *chromium) open(path string, obeyPolicy bool) visit {
	c.t.Helper()
	address := (&url.URL{Scheme: "file", Path: path}).String()
	devtools[struct{}](c, "Emulation.setDeviceMetricsOverride", `{"width":360,"height":800,"deviceScaleFactor":1,"mobile":false}`)
	devtools[struct{}](c, "Page.setBypassCSP", fmt.Sprintf(`{"enabled":%t}`, !obeyPolicy))
	c.events = nil
	devtools[struct{}](c, "Page.navigate", fmt.Sprintf(`{"url":%q}`, address))
	v := devtools[struct{ Result struct{ Value visit } }](c, "Runtime.evaluate",
		fmt.Sprintf(`{"expression":%q,"awaitPromise":true,"returnByValue":true}`, inspection)).Result.Value
	for _, e := range c.events {
		switch {
		case e.Method == "Network.requestWillBeSent" && e.Params.Request.URL != address:
			v.requests = append(v.requests, e.Params.Request.URL)
		case e.Method == "Log.entryAdded":
			v.complaints = append(v.complaints, e.Params.Entry.Text)
		}
	}
	return v
}
