package snapshot

import (
	"bytes"
	"context"

	"golang.org/x/text/encoding/unicode"
)

// fromUTF16 returns data as UTF-8 if it is UTF-16 text with a byte order mark, and
// otherwise as it is. Every line keeps its number.
func fromUTF16(data []byte) (text []byte, decoded bool) {
	if !isBinaryToGit(data) {
		return data, false
	}
	text, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
	if err != nil || bytes.ContainsAny(text, "\x00\uFFFD") { // binary data may start like the mark
		return data, false
	}
	return text, true
}

// eachText is eachBlob with UTF-16 decoded.
func (r repository) eachText(ctx context.Context, ids []string, visit func(i int, data []byte) error) error {
	return r.eachBlob(ctx, ids, func(i int, data []byte) error {
		text, _ := fromUTF16(data)
		return visit(i, text)
	})
}

// storeDecoded stores a UTF-8 copy of each UTF-16 version of files in repo, for git to
// diff. It returns the ids of the copies by those of the originals.
func (s *Snapshot) storeDecoded(ctx context.Context, repo repository, files []*File) (map[string]string, error) {
	var ids []string
	for _, f := range files {
		for _, v := range []version{f.before, f.after} {
			if v.utf16 {
				ids = append(ids, v.id)
			}
		}
	}
	copies := map[string]string{}
	err := s.repo.eachText(ctx, ids, func(i int, text []byte) (err error) {
		copies[ids[i]], err = repo.line(ctx, string(text), "hash-object", "-w", "--no-filters", "--stdin")
		return err
	})
	return copies, err
}
