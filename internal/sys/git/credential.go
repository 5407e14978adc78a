package git

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/mergelens/mergelens/internal/sys/secret"
)

// helperTimeout leaves time to unlock a keychain.
const helperTimeout = 2 * time.Minute

// Login returns the login that the user's credential helper holds for a server, if it
// has one. With no user wanted, the helper chooses one. It never prompts.
func Login(ctx context.Context, server *url.URL, wanted string) (user string, password secret.Value, ok bool) {
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	asker := outside().WithEnv("GIT_ASKPASS=", "GCM_INTERACTIVE=never")
	question := fmt.Sprintf("url=%s\n", server)
	if wanted != "" {
		question += fmt.Sprintf("username=%s\n", wanted)
	}
	// A failure only means that there is no token, and its text could quote one.
	answer, _ := asker.Output(ctx, strings.NewReader(question+"\n"), "-c", "credential.interactive=false", "credential", "fill")
	fields := map[string]string{}
	for line := range strings.Lines(answer) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		fields[name] = value
	}
	return fields["username"], secret.New(fields["password"]), fields["password"] != ""
}
