package snapshot

import (
	"slices"
	"strings"
)

// frontMatter has the values of each key, in lower case, at the top of a rule file.
type frontMatter map[string][]string

// parseFrontMatter reads the keys between two lines of ---. It is no YAML parser, since
// editors write what YAML forbids, such as `globs: *.ts,*.tsx`. A value may be a list
// in either of YAML's forms, or have commas between its items.
func parseFrontMatter(text string) frontMatter {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if strings.TrimSpace(first) != "---" {
		return nil
	}
	keys, key := frontMatter{}, ""
	for line := range strings.Lines(rest) {
		line, _, _ = strings.Cut(" "+line, " #")
		line = strings.TrimSpace(line)
		if line == "---" {
			return keys
		}
		if name, value, ok := strings.Cut(line, ":"); ok && !strings.ContainsAny(name, `"'*/-`) {
			key, line = strings.ToLower(strings.TrimSpace(name)), value
		}
		keys[key] = append(keys[key], items(strings.TrimPrefix(line, "- "))...)
	}
	return nil
}

func (m frontMatter) is(key, value string) bool {
	return slices.ContainsFunc(m[key], func(v string) bool { return strings.EqualFold(v, value) })
}

// items splits one line of a list at the commas outside braces.
func items(line string) (all []string) {
	line = strings.TrimSpace(line)
	// Brackets within a glob, as in app/[id], come in pairs.
	switch unclosed := strings.Count(line, "[") - strings.Count(line, "]"); {
	case unclosed > 0:
		line = strings.TrimPrefix(line, "[")
	case unclosed < 0:
		line = strings.TrimSuffix(line, "]")
	case strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]"):
		line = line[1 : len(line)-1]
	}
	depth, start := 0, 0
	for i, c := range line + "," {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == ',' && depth <= 0 || i == len(line):
			switch item := strings.Trim(line[start:i], " \t\"'"); item {
			case "", "null", "~", "|", "|-", ">", ">-":
			default:
				all = append(all, item)
			}
			start = i + 1
		}
	}
	return all
}
