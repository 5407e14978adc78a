package api

import (
	"strings"

	"github.com/mergelens/mergelens/internal/reviewers"
	"github.com/mergelens/mergelens/internal/spec"
)

const (
	openAIHost  = "api.openai.com"
	ollamaCloud = "ollama.com"
)

// A Vendor is a type of API reviewer.
type Vendor struct {
	Type spec.ReviewerType

	name, title string
	format      format
	replyTokens int  // a length of reply that its current models all allow
	mayTruncate bool // some servers of this type drop what does not fit, and say nothing
}

// Kind describes the vendor's API.
func (v Vendor) Kind() reviewers.Kind {
	return reviewers.Kind{Name: v.name, Title: v.title, Type: v.Type, New: reviewers.Constructor(v.New)}
}

func newType(api spec.API, efforts ...string) spec.ReviewerType {
	return spec.ReviewerType{Model: true, Efforts: efforts, API: &api}
}

func (v Vendor) formatFor(r *spec.Reviewer) (format, error) {
	_, tag, _ := strings.Cut(strings.ToLower(r.Model), ":")
	switch host := r.BaseURL.Host; {
	case v.format == chat{} && (strings.HasSuffix("."+host, "."+openAIHost) || strings.HasSuffix(r.BaseURL.Path, responsesPath)):
		return responses{}, nil // OpenAI's own reasoning models refuse tools in chat completions
	case v.format == ollama{} && strings.HasSuffix(tag, "cloud") && host != ollamaCloud:
		return nil, passedOn(host, ollamaCloud)
	}
	return v.format, nil
}

// OpenAI is OpenAI's API, or any server that is compatible with it.
func OpenAI() Vendor {
	return Vendor{
		name: "openai", title: "OpenAI's API, or a compatible one",
		Type: newType(spec.API{BaseURL: "https://" + openAIHost + "/v1", KeyVariable: "OPENAI_API_KEY", KeyHost: openAIHost, ContextTokens: 128_000},
			"none", "minimal", "low", "medium", "high", "xhigh", "max"),
		replyTokens: 16_384,
		mayTruncate: true,
		format:      chat{},
	}
}

// Anthropic is Anthropic's Messages API.
func Anthropic() Vendor {
	const host = "api.anthropic.com"
	return Vendor{
		name: "anthropic", title: "Anthropic's API",
		Type: newType(spec.API{BaseURL: "https://" + host, KeyVariable: "ANTHROPIC_API_KEY", KeyHost: host, ContextTokens: 200_000},
			"low", "medium", "high", "xhigh", "max"),
		replyTokens: 32_000,
		format:      messages{},
	}
}

// Gemini is Google's Gemini API.
func Gemini() Vendor {
	const host = "generativelanguage.googleapis.com"
	return Vendor{
		name: "gemini", title: "Google's Gemini API",
		Type: newType(spec.API{BaseURL: "https://" + host + "/v1beta", KeyVariable: "GEMINI_API_KEY", KeyHost: host, ContextTokens: 200_000},
			"minimal", "low", "medium", "high"),
		replyTokens: 32_000,
		format:      gemini{},
	}
}

// Groq is Groq's API.
func Groq() Vendor {
	const host = "api.groq.com"
	return Vendor{
		name: "groq", title: "Groq's API",
		Type: newType(spec.API{BaseURL: "https://" + host + "/openai/v1", KeyVariable: "GROQ_API_KEY", KeyHost: host, ContextTokens: 128_000},
			"none", "low", "medium", "high"),
		replyTokens: 8_192,
		format:      chat{dialect: groq},
	}
}

// OpenRouter is OpenRouter's API, the only one that reports costs.
func OpenRouter() Vendor {
	const host = "openrouter.ai"
	t := newType(spec.API{BaseURL: "https://" + host + "/api/v1", KeyVariable: "OPENROUTER_API_KEY", KeyHost: host, ContextTokens: 128_000},
		"none", "minimal", "low", "medium", "high", "xhigh", "max")
	t.Cost = true
	return Vendor{
		name: "openrouter", title: "OpenRouter's API",
		Type: t, replyTokens: 16_384, format: chat{dialect: openRouter},
	}
}

// Ollama is Ollama's own API. The one that mimics OpenAI's cannot set the size of
// the context.
func Ollama() Vendor {
	return Vendor{
		name: "ollama", title: "a local model, through Ollama",
		Type: newType(spec.API{BaseURL: "http://localhost:11434", KeyVariable: "OLLAMA_API_KEY", KeyHost: ollamaCloud, ContextTokens: 32_768},
			"none", "low", "medium", "high"),
		replyTokens: 16_384,
		mayTruncate: true,
		format:      ollama{},
	}
}
