// Package web draws reports, drafts and records as self-contained HTML pages. A
// page has no script and loads nothing, and whatever it is given stays text.
package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	template "github.com/DataDog/datadog-agent/pkg/template/html"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/mergelens/mergelens/internal/pr"
	"github.com/mergelens/mergelens/internal/view"
)

var (
	//go:embed templates
	templates embed.FS
	//go:embed style.css
	stylesheet string
)

// render is the one way out to a page. The package is html/template without calls of methods,
// which would make the linker keep every exported method of the program.
func render[T any](name string, data T) ([]byte, error) {
	t, err := template.New("layout.html").Funcs(functions()).
		ParseFS(templates, "templates/layout.html", "templates/parts/*.html", "templates/"+name+".html")
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	if err := t.Execute(&page, data); err != nil {
		return nil, err
	}
	return []byte(view.Visible(page.String())), nil
}

func functions() template.FuncMap {
	return template.FuncMap{
		"stylesheet":   func() template.CSS { return template.CSS(stylesheet) },
		"policy":       policy,
		"link":         link,
		"file":         file,
		"commands":     commands,
		"markdown":     markdown,
		"cost":         view.Cost,
		"tokens":       tokens,
		"words":        strings.NewReplacer("_", " ").Replace,
		"latest":       view.Latest,
		"reviewer":     view.ReviewerOf,
		"location":     view.Location,
		"placement":    view.Placement,
		"foundBy":      view.FoundBy,
		"anchored":     view.Anchored,
		"shortAddress": pr.Address.Short,
		"shortCommit":  pr.Commit.Short,
		"tally":        pr.Content.Tally,
		"isZero":       time.Time.IsZero,
		"when":         func(t time.Time) string { return t.Local().Format("2 Jan 2006, 15:04") },
		"count":        func(n int, noun string) string { return english.Plural(n, noun, "") },
	}
}

// policy lets a page use the one stylesheet, and nothing else.
func policy() string {
	sum := sha256.Sum256([]byte(stylesheet))
	return "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// link returns an address if it is one of the web, and otherwise "".
func link(address string) string {
	if u, err := url.Parse(address); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil {
		return ""
	}
	return address
}

// file returns the URL of one of our own pages, which has an absolute path.
func file(path string) template.URL {
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	return template.URL(u.String())
}

// commands sets as code what a message has in backticks.
func commands(message string) template.HTML {
	return template.HTML(regexp.MustCompile("`([^`\n]+)`").ReplaceAllString(template.HTMLEscapeString(message), "<code>$1</code>"))
}

// tokens writes a count in few characters, as in 1.2M.
func tokens(n int64) string {
	value, prefix := humanize.ComputeSI(float64(n))
	return humanize.FtoaWithDigits(value, 1) + prefix
}
