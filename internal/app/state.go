package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/state"
	"github.com/mergelens/mergelens/internal/sys/textfile"
	"github.com/mergelens/mergelens/internal/view"
)

// recentRecords is how many the overview lists.
const recentRecords = 15

// Overview sums up the state. It lists at most some of the pull requests that wait for
// the user's own verdict.
func (r *Records) Overview(ctx context.Context, listed int) (o view.Overview, err error) {
	o.Path = r.store.Path()
	if o.Unanswered, o.LastGoodRun, err = r.standing(ctx, listed); err != nil {
		return o, err
	}
	unanswered, err := r.store.CountUnanswered(ctx, r.account)
	if err != nil {
		return o, err
	}
	o.Unlisted = unanswered - len(o.Unanswered)
	if o.PullRequests, err = r.store.Count(ctx, r.account); err != nil {
		return o, err
	}
	if today := plan.StartOfDay(r.app.Clock.Now()); r.account == "" {
		o.Today, err = r.store.Spent(ctx, today)
	} else {
		o.Today, err = r.store.SpentBy(ctx, r.account, today)
	}
	if err != nil {
		return o, err
	}
	waiting, err := r.store.Waiting(ctx)
	if err != nil {
		return o, err
	}
	if o.Waiting, err = r.records(ctx, waiting); err != nil {
		return o, err
	}
	recent, err := r.store.Recent(ctx, r.account, recentRecords)
	if err != nil {
		return o, err
	}
	o.Recent, err = r.records(ctx, recent)
	return o, err
}

// standing returns the newest n that wait for the user's own verdict, and when a run
// last had no failure.
func (l lookup) standing(ctx context.Context, n int) (unanswered []pr.Subject, lastGoodRun time.Time, err error) {
	if unanswered, err = l.store.Unanswered(ctx, l.account, n); err != nil {
		return nil, time.Time{}, err
	}
	lastGoodRun, err = l.store.LastGoodRun(ctx, "")
	return unanswered, lastGoodRun, err
}

// List returns the pull requests on record: all of them, or those at the one address given.
func (r *Records) List(ctx context.Context, address ...string) ([]pr.Subject, error) {
	if len(address) > 0 {
		return r.subjects(ctx, address[0])
	}
	all, err := r.store.All(ctx)
	return r.filter(all), err
}

// A Period is a span of time. A zero end is open.
type Period = state.Period

// Disclosures lists what was sent to models in a period, oldest first.
func (r *Records) Disclosures(ctx context.Context, period Period) ([]pr.Disclosure, error) {
	disclosures, err := r.store.Disclosures(ctx, period)
	return slices.DeleteFunc(disclosures, func(d pr.Disclosure) bool { return !r.includes(d.Account) }), err
}

// DisclosuresOf keeps those about an address. It does not go through the records, which
// may have been removed.
func DisclosuresOf(text string, all []pr.Disclosure) ([]pr.Disclosure, error) {
	selector, err := pr.ParseSelector(text)
	if err != nil {
		return nil, err
	}
	known := make([]pr.Address, len(all))
	for i, d := range all {
		known[i] = d.Address
	}
	selects, err := selector.Filter(known)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(d pr.Disclosure) bool { return !selects(d.Address) }), nil
}

// Usage adds up model runs, tokens and cost in a period.
func (r *Records) Usage(ctx context.Context, period Period) (view.Usage, error) {
	disclosures, err := r.Disclosures(ctx, period)
	return view.NewUsage(disclosures, period.Since), err
}

// A Dump is a whole state, as Pull gives it and Push takes it.
type Dump struct {
	view.Versioned
	state.Dump
}

// Pushed counts what a push added or updated.
type Pushed struct {
	view.Versioned
	state.Pushed

	Path string `json:"-"` // of the state
}

// maxDumpSize is room for some 100,000 reviews. A dump is read into memory.
const maxDumpSize = 2 << 30

// Pull returns all that the state has.
func (r *Records) Pull(ctx context.Context) (Dump, error) {
	d, err := r.store.Pull(ctx)
	if err == nil && r.account != "" {
		d = d.OfAccount(r.account)
	}
	return Dump{Dump: d}, err
}

// Push merges the dump in a file into the state, all or nothing. The path - means stdin.
func (a *App) Push(ctx context.Context, path string, stdin io.Reader) (Pushed, error) {
	d, err := readDump(path, stdin)
	if err != nil {
		return Pushed{}, err
	}
	records, err := a.OpenRecords(ctx, "")
	if err != nil {
		return Pushed{}, err
	}
	defer records.Close()
	pushed, err := records.store.Push(ctx, d)
	return Pushed{Pushed: pushed, Path: records.Path()}, err
}

func readDump(path string, stdin io.Reader) (state.Dump, error) {
	if path == "-" {
		return DecodeDump("the input", stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return state.Dump{}, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() >= maxDumpSize {
		return state.Dump{}, fmt.Errorf("%s %w", path, errDumpTooLarge)
	}
	return DecodeDump(path, file)
}

var errDumpTooLarge = fmt.Errorf("is larger than the limit of %d GiB; move one account at a time, with `state pull -account`", maxDumpSize>>30)

// DecodeDump reads a dump. The name is for errors.
func DecodeDump(name string, r io.Reader) (state.Dump, error) {
	var doc struct {
		FormatVersion string `json:"format_version"`
		state.Dump
	}
	limited := &io.LimitedReader{R: r, N: maxDumpSize}
	// PowerShell's > writes UTF-16.
	decoder := json.NewDecoder(textfile.NewReader(limited))
	decoder.DisallowUnknownFields() // or what a later release added would be lost
	err := decoder.Decode(&doc)
	switch {
	case limited.N == 0:
		return state.Dump{}, fmt.Errorf("%s %w", name, errDumpTooLarge)
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return state.Dump{}, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8, or pull it again", name)
	case err != nil:
	case !strings.HasPrefix(doc.FormatVersion, "1."):
		err = fmt.Errorf("its format_version is %q", doc.FormatVersion)
	case doc.Records == nil || doc.Disclosures == nil:
		err = errors.New("it lacks records or disclosures")
	case decoder.More():
		err = errors.New("more follows the first document")
	default:
		return doc.Dump, nil
	}
	return state.Dump{}, fmt.Errorf("%s is not what `mergelens state pull` prints in this release: %w", name, err)
}
