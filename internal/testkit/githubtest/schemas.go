package githubtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/mergelens/mergelens/internal/testkit/realtools"
)

// schemas are GitHub's own descriptions of its APIs. The GraphQL package has only
// that of github.com.
type schemas struct {
	graphQL *ast.Schema
	rest    map[string]*openapi3.T // by product
}

var loaded struct {
	once    sync.Once
	schemas *schemas
	err     error
}

func publishedSchemas(tb testing.TB) *schemas {
	tb.Helper()
	if !realtools.Enabled() {
		return nil
	}
	graphQL, openAPI := realtools.Path(tb, realtools.GitHubGraphQL), realtools.Path(tb, realtools.GitHubOpenAPI)
	loaded.once.Do(func() { loaded.schemas, loaded.err = loadSchemas(graphQL, openAPI) })
	if loaded.err != nil {
		tb.Fatalf("load GitHub's schemas: %v", loaded.err)
	}
	return loaded.schemas
}

func loadSchemas(graphQLFile, openAPIDir string) (*schemas, error) {
	text, err := os.ReadFile(graphQLFile)
	if err != nil {
		return nil, err
	}
	s := &schemas{rest: map[string]*openapi3.T{}}
	if s.graphQL, err = gqlparser.LoadSchema(&ast.Source{Name: graphQLFile, Input: string(text)}); err != nil {
		return nil, err
	}
	// The Enterprise Server is the oldest that the package describes.
	for _, product := range []string{"api.github.com", "ghec", "ghes-3.17"} {
		if s.rest[product], err = loadOpenAPI(filepath.Join(openAPIDir, product+".json")); err != nil {
			return nil, err
		}
	}
	return s, nil
}

type openAPIParts struct {
	OpenAPI    string                                `json:"openapi"`
	Paths      map[string]json.RawMessage            `json:"paths"`
	Components map[string]map[string]json.RawMessage `json:"components"`
}

// loadOpenAPI loads only the stand-in's routes and what they refer to, since the
// whole takes many seconds.
func loadOpenAPI(file string) (*openapi3.T, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var whole openAPIParts
	if err := json.Unmarshal(text, &whole); err != nil {
		return nil, err
	}
	cut := openAPIParts{whole.OpenAPI, map[string]json.RawMessage{}, map[string]map[string]json.RawMessage{}}
	for kind := range whole.Components {
		cut.Components[kind] = map[string]json.RawMessage{}
	}
	reference := regexp.MustCompile(`"#/components/(\w+)/([^"]+)"`)
	var keep func(part json.RawMessage) json.RawMessage
	keep = func(part json.RawMessage) json.RawMessage {
		for _, match := range reference.FindAllStringSubmatch(string(part), -1) {
			if kind, name := match[1], match[2]; cut.Components[kind][name] == nil {
				cut.Components[kind][name] = whole.Components[kind][name]
				keep(whole.Components[kind][name])
			}
		}
		return part
	}
	for route := range restRoutes() {
		_, path, _ := strings.Cut(route, " ")
		cut.Paths[path] = keep(whole.Paths[path])
	}
	if text, err = json.Marshal(cut); err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(text)
}

func (s *schemas) checkQuery(query string, variables object) error {
	document, problems := gqlparser.LoadQueryWithRules(s.graphQL, query, nil)
	if len(problems) > 0 {
		return problems
	}
	operation := document.Operations[0]
	for name := range variables {
		if operation.VariableDefinitions.ForName(name) == nil {
			return fmt.Errorf("the query has no variable %s", name)
		}
	}
	_, err := validator.VariableValues(s.graphQL, operation, variables)
	return err
}

// checkREST checks a request, and that the stand-in's reply invents no property.
func (s *schemas) checkREST(path string, c *call, status int, reply any) error {
	for product, spec := range s.rest {
		item := spec.Paths.Value(path)
		route := &routers.Route{Spec: spec, Path: path, PathItem: item, Method: c.Method, Operation: item.GetOperation(c.Method)}
		err := checkRequest(route, c)
		if status == http.StatusOK || status == http.StatusCreated {
			err = errors.Join(err, declared(route.Operation.Responses.Status(status).Value.Content, reply))
		}
		if err != nil {
			return fmt.Errorf("against %s: %w", product, err)
		}
	}
	return nil
}

func checkRequest(route *routers.Route, c *call) error {
	input := &openapi3filter.RequestValidationInput{Request: c.Clone(c.Context()), Route: route, PathParams: map[string]string{}}
	input.Request.Body = io.NopCloser(bytes.NewReader(c.body))
	for _, parameter := range route.Operation.Parameters {
		input.PathParams[parameter.Value.Name] = c.PathValue(parameter.Value.Name)
	}
	if err := openapi3filter.ValidateRequest(c.Context(), input); err != nil {
		return err
	}
	// The description tolerates unknown names, where a misspelt one would hide.
	for name := range c.URL.Query() {
		if route.Operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			return fmt.Errorf("there is no parameter %s", name)
		}
	}
	if route.Operation.RequestBody == nil {
		return nil
	}
	var body any
	if err := json.Unmarshal(c.body, &body); err != nil {
		return err
	}
	return declared(route.Operation.RequestBody.Value.Content, body)
}

// declared checks that the description names every property in a JSON value.
func declared(content openapi3.Content, value any) error {
	return declaredIn(content.Get("application/json").Schema.Value, value)
}

func declaredIn(schema *openapi3.Schema, value any) error {
	if len(schema.OneOf) > 0 { // the stand-in gives the first form
		schema = schema.OneOf[0].Value
	}
	var err error
	switch value := value.(type) {
	case object:
		for name, property := range value {
			if schema.Properties[name] == nil {
				return fmt.Errorf("there is no property %s", name)
			}
			err = errors.Join(err, declaredIn(schema.Properties[name].Value, property))
		}
	case []any:
		for _, item := range value {
			err = errors.Join(err, declaredIn(schema.Items.Value, item))
		}
	}
	return err
}
