package cases

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/tailscale/hujson"

	"github.com/mergelens/mergelens/internal/sys/textfile"
)

const indentStep = "  "

// Encode returns the text of a file, in this program's format version.
func Encode(f File) ([]byte, error) {
	f.FormatVersion = FormatVersion
	if f.Cases == nil {
		f.Cases = []Case{}
	}
	text, err := marshal(f, "", indentStep)
	return []byte(text + "\n"), err
}

// marshal leaves <, > and & as they are, since people read the file.
func marshal[T File | Confirmation](value T, prefix, indent string) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	err := encoder.Encode(value)
	return strings.TrimSpace(text.String()), err
}

// Write makes a new file. One that has other content may hold a person's edits and
// confirmations that were paid for, so it is refused with fs.ErrExist.
func Write(path string, f File) error {
	data, err := Encode(f)
	if err != nil {
		return err
	}
	switch saved, mode, err := readSaved(path); {
	case errors.Is(err, fs.ErrNotExist):
		return replace(path, data, 0o600)
	case err != nil:
		return err
	case len(bytes.TrimSpace(saved)) > 0 && !bytes.Equal(saved, data):
		return fmt.Errorf("%s: %w, and its edits and confirmations would be lost; choose another name, or remove it first", path, fs.ErrExist)
	default:
		return replace(path, data, mode)
	}
}

// storing keeps one Store from undoing another.
var storing sync.Mutex

// Store adds a confirmation to a defect in the file as it is at this moment, and leaves
// all other text as it was written. It stores nothing if the defect has been removed,
// moved or given a confirmation since it was read. The file is saved as UTF-8.
func Store(path string, c Case, d Defect, confirmation Confirmation) (stored bool, err error) {
	storing.Lock()
	defer storing.Unlock()
	saved, mode, err := readSaved(path)
	if err != nil {
		return false, err
	}
	text, err := textfile.Text(saved)
	if err != nil {
		return false, fmt.Errorf("%s: %w", path, err)
	}
	r, err := parse(path, text)
	if err != nil {
		return false, err
	}
	defect, found := r.find(c, d)
	if !found || defect.get("confirmation") != nil {
		return false, nil
	}
	if text, err = withConfirmation(text, defect, confirmation); err != nil {
		return false, err
	}
	if bytes.Contains(saved, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	err = replace(path, []byte(text), mode)
	return err == nil, err
}

// find returns the object of a defect. Its description may have been edited, so that
// only decides between defects that are otherwise equal.
func (r *reader) find(c Case, d Defect) (object, bool) {
	// c may have the merge base in place of the base that is written.
	asWritten := slices.ContainsFunc(r.file.Cases, func(w Case) bool { return sameCommit(w.Base, c.Base) && sameCommit(w.Head, c.Head) })
	var alike []object
	for i, written := range r.file.Cases {
		if !sameCommit(written.Head, c.Head) || asWritten && !sameCommit(written.Base, c.Base) {
			continue
		}
		for j, w := range written.Defects {
			if w.Path != d.Path || w.Line != d.Line || w.EndLine != max(d.Line, d.EndLine) || !sameCommit(w.FixedBy, d.FixedBy) {
				continue
			}
			if w.Description == d.Description {
				return r.objects[i][j], true
			}
			alike = append(alike, r.objects[i][j])
		}
	}
	if len(alike) != 1 {
		return object{}, false
	}
	return alike[0], true
}

// withConfirmation lays out the new member as the defect's last one is.
func withConfirmation(text string, defect object, confirmation Confirmation) (string, error) {
	members := defect.value.Value.(*hujson.Object).Members
	last := members[len(members)-1]
	gap, prefix, indent := " ", "", ""
	if before := string(last.Name.BeforeExtra); strings.Contains(before, "\n") {
		gap = before[strings.LastIndexByte(before, '\n'):]
		prefix, indent = gap[1:], indentStep
	}
	value, err := marshal(confirmation, prefix, indent)
	if empty := defect.members["confirmation"]; empty != nil {
		return text[:empty.StartOffset] + value + text[empty.EndOffset:], err
	}
	end := last.Value.EndOffset
	return text[:end] + "," + gap + `"confirmation": ` + value + text[end:], err
}

// readSaved returns the bytes of a file that is about to be replaced.
func readSaved(path string) ([]byte, fs.FileMode, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file, so cases cannot be saved in it; give the name of a file", path)
	}
	data, err := textfile.ReadBytes(path)
	return data, info.Mode().Perm(), err
}

// replace never leaves a file that Read would refuse.
func replace(path string, data []byte, mode fs.FileMode) error {
	if len(data) > textfile.MaxSize {
		return fmt.Errorf("%s would be larger than the limit of %d MiB; keep fewer cases in it", path, textfile.MaxSize>>20)
	}
	if _, err := parse(path, string(data)); err != nil {
		return fmt.Errorf("the cases were not saved: %w", err)
	}
	if err := textfile.Replace(path, data, mode); err != nil {
		return fmt.Errorf("save %s: %w; check that its folder exists, and that you may write there", path, err)
	}
	return nil
}
