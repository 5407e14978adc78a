package cli_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/testkit/reviewertest"
)

// model is a command reviewer for the scripts: model FILE CONFIG. It reads the diff and
// finds nothing, or the claims in FILE.json. Each start adds a line to FILE. It fails if FILE.broken exists.
func model() {
	if err := playModel(context.Background(), os.Args[1], os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func playModel(ctx context.Context, log, config string) error {
	f, err := os.OpenFile(log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f, "started")
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	if _, err := os.Stat(log + ".broken"); err == nil {
		return errors.New("the model is broken")
	}
	var claims []pr.Claim
	if data, err := os.ReadFile(log + ".json"); err == nil {
		if err := json.Unmarshal(data, &claims); err != nil {
			return err
		}
	}
	client, err := reviewertest.Connect(ctx, config)
	if err != nil {
		return err
	}
	_, err = reviewertest.Reports("It adds a note.", claims...)(ctx, client)
	return errors.Join(err, client.Close())
}
