package view_test

import (
	"bytes"
	"flag"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/mergelens/mergelens/internal/plan"
	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/report"
	"github.com/mergelens/mergelens/internal/view"
	"github.com/mergelens/mergelens/internal/view/jsondoc"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// TestPublicJSON holds each document to testdata/NAME.golden. Users' scripts read
// these documents, so a member may be added, but none may change or go.
func TestPublicJSON(t *testing.T) {
	for name, document := range documents() {
		t.Run(name, func(t *testing.T) {
			var got bytes.Buffer
			for _, f := range []filling{everything, emptyElements, nothing} {
				if err := view.JSON(&got, document(f)); err != nil {
					t.Fatal(err)
				}
			}
			path := filepath.Join("testdata", name+".golden")
			if *update {
				if err := os.WriteFile(path, got.Bytes(), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got.String()); diff != "" {
				t.Errorf("public JSON changed; if that is meant, run the test with -update:\n%s", diff)
			}
		})
	}
}

func documents() map[string]func(filling) view.Document {
	return map[string]func(filling) view.Document{
		"run": func(f filling) view.Document {
			return view.Run{Plan: sample[plan.Plan](f), Results: member[[]plan.Outcome](f, "results")}
		},
		"overview": func(f filling) view.Document {
			return view.Overview{
				Path: member[string](f, "path"), PullRequests: member[int](f, "pull_requests"), Today: member[pr.Spend](f, "today"),
				Waiting: member[[]pr.Record](f, "waiting"), Recent: member[[]pr.Record](f, "recent"),
				Unanswered: member[[]pr.Subject](f, "unanswered"), LastGoodRun: member[time.Time](f, "last_good_run"),
			}
		},
		"usage": func(f filling) view.Document {
			total := func(key string) view.Total {
				return view.Total{Name: member[string](f, key+".name"), Runs: member[int](f, key+".runs"), Usage: member[jsondoc.Usage](f, key)}
			}
			u := view.Usage{Since: member[time.Time](f, "since"), Total: total("total")}
			if f != nothing {
				u.Days, u.Repositories, u.Models = []view.Total{total("days")}, []view.Total{total("repositories")}, []view.Total{total("models")}
			}
			return u
		},
		"backtest": func(f filling) view.Document { return view.BacktestJSON(sampleBacktest(f)) },
		"fix":      func(f filling) view.Document { return sample[view.Fix](f) },
		"doctor":   func(f filling) view.Document { return sample[view.Checkup](f) },
		"destroy":  func(f filling) view.Document { return sample[view.Removal](f) },
		"review": func(f filling) view.Document {
			outcome, draft := sample[plan.Outcome](f), sample[pr.Draft](f)
			outcome.Draft = &draft
			return jsondoc.OfReview(outcome, sample[[]pr.Finding](f))
		},
		"draft":       func(f filling) view.Document { return jsondoc.OfDraft(sample[pr.Address](f), sample[pr.Draft](f)) },
		"drafts":      func(f filling) view.Document { return view.DraftsJSON(sample[[]view.InboxRow](f)) },
		"inbox":       func(f filling) view.Document { return view.InboxJSON(sample[[]view.InboxRow](f)) },
		"records":     func(f filling) view.Document { return jsondoc.OfRecords(sample[[]pr.Record](f)) },
		"list":        func(f filling) view.Document { return jsondoc.OfSubjects(sample[[]pr.Subject](f)) },
		"disclosures": func(f filling) view.Document { return jsondoc.OfDisclosures(sample[[]pr.Disclosure](f)) },
		"reports":     func(f filling) view.Document { return jsondoc.OfReports(sample[[]report.Run](f)) },
		"logs":        func(f filling) view.Document { return jsondoc.OfLog(sample[[]report.LogEntry](f)) },
		"report": func(f filling) view.Document {
			return jsondoc.OfReport("page", sample[report.Run](f), sample[*report.Run](f))
		},
		"stats":   func(f filling) view.Document { return sample[jsondoc.Stats](f) },
		"threads": func(f filling) view.Document { return view.ThreadsJSON(sample[view.Threads](f)) },
		"why": func(f filling) view.Document {
			var doc jsondoc.Why
			doc.Add(sample[plan.Entry](f), sample[[]plan.Condition](f))
			return doc
		},
	}
}

// A filling says how much of a sample is set.
type filling int

const (
	everything    filling = iota
	emptyElements         // each list and pointer has an element, which shows what is left out when empty
	nothing
)

// sample makes a value in which each field's content follows from its JSON key
// alone, so that a new field changes no other.
func sample[T any](f filling) T { return member[T](f, "") }

// member makes the part of a sample that is under key.
func member[T any](f filling, key string) T {
	var value T
	if f != nothing {
		f.fill(reflect.ValueOf(&value).Elem(), strings.TrimSuffix("sample."+key, "."))
	}
	return value
}

func (f filling) fill(v reflect.Value, path string) {
	switch {
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem(), path)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		f.fill(v.Index(0), path)
	case v.Kind() == reflect.Struct && v.Type() != reflect.TypeFor[time.Time]():
		for field, value := range v.Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && key != "-" {
				f.fill(value, strings.TrimSuffix(path+"."+key, "."))
			}
		}
	case f == everything:
		setLeaf(v, path)
	}
}

func setLeaf(v reflect.Value, path string) {
	n := int64(crc32.ChecksumIEEE([]byte(path))%1000 + 1)
	switch v.Kind() {
	case reflect.String:
		v.SetString(path)
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Float64:
		v.SetFloat(float64(n) / 4)
	case reflect.Struct:
		v.Set(reflect.ValueOf(time.Date(2026, 1, 1, 0, int(n), 0, 0, time.UTC)))
	case reflect.Map:
		if fields := reflect.ValueOf(map[string]any{"key": path}); fields.Type() == v.Type() { // no other map is public
			v.Set(fields)
		}
	default:
		v.SetInt(n)
	}
}
