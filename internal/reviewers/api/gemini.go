package api

import "strings"

// gemini is the format of Google's streamGenerateContent.
type gemini struct{}

func (f gemini) route(baseURL, model string) route {
	return route{root: baseURL, probe: f.path(model), keyHeader: "X-Goog-Api-Key"}
}

func (gemini) path(model string) string { return modelPath(strings.TrimPrefix(model, "models/")) }

func textParts(text string) []object { return []object{{"text": text}} }

func (f gemini) encode(r request) (string, object) {
	contents := []object{{"role": "user", "parts": textParts(r.prompt)}}
	for _, t := range r.turns {
		var said any = t.echo // with each thought signature on the part that it came on
		if t.echo == nil {
			said = textParts(t.text)
		}
		contents = append(contents, object{"role": "model", "parts": said})
		if len(t.calls) > 0 {
			contents = append(contents, object{"role": "user", "parts": functionResponses(t.calls)})
		}
		if t.note != "" {
			contents = append(contents, object{"role": "user", "parts": textParts(t.note)})
		}
	}
	var declarations []object
	for _, t := range r.tools { // "parameters" takes only a part of JSON Schema
		declarations = append(declarations, object{"name": t.Name, "description": t.Description, "parametersJsonSchema": t.InputSchema})
	}
	config := object{"maxOutputTokens": r.replyTokens}
	if r.effort != "" {
		config["thinkingConfig"] = object{"thinkingLevel": strings.ToUpper(r.effort)}
	}
	body := object{
		"systemInstruction": object{"parts": textParts(r.system)}, "contents": contents,
		"tools": []object{{"functionDeclarations": declarations}}, "generationConfig": config,
	}
	if r.wordsOnly {
		body["toolConfig"] = object{"functionCallingConfig": object{"mode": "NONE"}}
	}
	return f.path(r.model) + ":streamGenerateContent?alt=sse", body
}

func functionResponses(calls []call) []object {
	var parts []object
	for _, c := range calls {
		response := object{"name": c.name, "response": object{"output": c.result}}
		if c.failed {
			response["response"] = object{"error": c.result}
		}
		if c.id != "" {
			response["id"] = c.id
		}
		parts = append(parts, object{"functionResponse": response})
	}
	return parts
}
