package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// ollama is the format of Ollama's /api/chat.
type ollama struct{}

// route forgives the URLs that other tools ask for. It has no probe, as checkOllama asks more.
func (ollama) route(baseURL, _ string) route {
	return route{root: strings.TrimSuffix(strings.TrimSuffix(baseURL, "/v1"), "/api") + "/api"}
}

func (ollama) encode(r request) (string, object) {
	list := []any{object{"role": "system", "content": r.system}, object{"role": "user", "content": r.prompt}}
	for _, t := range r.turns {
		if t.echo == nil {
			list = append(list, object{"role": "assistant", "content": t.text})
		} else {
			list = append(list, t.echo)
		}
		for _, c := range t.calls {
			list = append(list, object{"role": "tool", "tool_name": c.name, "tool_call_id": c.id, "content": c.resultText()})
		}
		if t.note != "" {
			list = append(list, object{"role": "user", "content": t.note})
		}
	}
	body := object{
		"model": r.model, "messages": list, "stream": r.streams(),
		// Left to itself it has a small context, and silently drops what does not fit.
		"options": object{"num_ctx": r.contextTokens, "num_predict": r.replyTokens}, "truncate": false, "shift": false,
	}
	if !r.wordsOnly {
		body["tools"] = functions(r.tools)
	}
	if r.effort == "none" {
		body["think"] = false
	} else if r.effort != "" {
		body["think"] = r.effort
	}
	return "/chat", body
}

// An ollamaModel is what /api/show says.
type ollamaModel struct {
	Capabilities []string
	Info         map[string]json.RawMessage `json:"model_info"`
	RemoteHost   string                     `json:"remote_host"` // a URL
}

// showOllama describes the model, and fails unless it is known to run on the server itself.
func (r *Reviewer) showOllama(ctx context.Context) (model ollamaModel, err error) {
	const notOllama = "the server does not say where the model runs, as Ollama does; check base_url"
	body, err := r.call(ctx, "/show", object{"model": r.declared.Model})
	refusal, refused := errors.AsType[*statusError](err)
	switch {
	case refused && refusal.status == http.StatusNotFound:
		return model, fmt.Errorf("no such model (%s); run `ollama pull %s`", refusal.message, r.declared.Model)
	case refused && refusal.unknownPath():
		return model, errors.New(notOllama)
	case err != nil:
		return model, err
	case json.Unmarshal(body, &model) != nil, model.RemoteHost == "" && len(model.Capabilities)+len(model.Info) == 0:
		return model, errors.New(notOllama)
	}
	host := strings.ToLower(model.RemoteHost)
	if u, err := url.Parse(host); err == nil && u.Host != "" {
		host = strings.TrimSuffix(u.Host, ":443")
	}
	if model.RemoteHost != "" && host != r.declared.BaseURL.Host {
		return model, passedOn(r.declared.BaseURL.Host, host)
	}
	return model, nil
}

func passedOn(from, to string) error {
	return fmt.Errorf("%s would pass the code on to %s; choose a local model, or set base_url = %q so that consent names it", from, to, "https://"+to)
}

func (r *Reviewer) checkOllama(ctx context.Context) error {
	model, err := r.showOllama(ctx)
	if err != nil {
		return err
	}
	if len(model.Capabilities) > 0 && !slices.Contains(model.Capabilities, "tools") {
		return fmt.Errorf("%s cannot call tools; choose a model that can", r.declared.Model)
	}
	var architecture string
	var most int
	if json.Unmarshal(model.Info["general.architecture"], &architecture) == nil &&
		json.Unmarshal(model.Info[architecture+".context_length"], &most) == nil && most < r.declared.ContextTokens {
		return fmt.Errorf("%s has a context of only %d tokens; lower context_tokens, or choose another model", r.declared.Model, most)
	}
	return nil
}
