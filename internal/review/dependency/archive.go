package dependency

import (
	"archive/tar"
	"archive/zip"
	"compress/flate"
	"compress/gzip"
	"context"
	"crypto/sha1" //nolint:gosec // old lock files of npm have no other hash
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"
)

const (
	maxFiles    = 100_000
	maxUnpacked = 512 << 20
	// An archive may unpack to freeUnpacked, and to maxRatio times its own size beyond that.
	freeUnpacked = 16 << 20
	maxRatio     = 100
	maxPath      = 1000
)

var (
	errWrongHash = errors.New("the registry's archive does not have the hash that the lock file gives")
	errEscapes   = errors.New("the archive has a path that leads outside its folder")
	errSwells    = errors.New("the archive unpacks to too many bytes or files")
)

// A download is an archive as a registry served it.
type download struct {
	file   string
	zipped bool   // otherwise it is a gzipped tar
	root   string // the folder that holds all files: "." for none, "" for one of any name
}

// verify compares the archive with the pin's hashes, if it has any.
func (d *download) verify(p Pin) error {
	if !p.Hashed() {
		return nil
	}
	sums, err := d.sums(p.Ecosystem)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(sums, func(sum string) bool { return slices.Contains(p.hashes, sum) }) {
		return errWrongHash
	}
	return nil
}

// sums returns the hashes of the archive in every spelling that a lock file uses.
func (d *download) sums(ecosystem Ecosystem) ([]string, error) {
	if ecosystem == Go {
		sum, err := dirhash.HashZip(d.file, dirhash.Hash1)
		return []string{sum}, err
	}
	file, err := os.Open(d.file)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hashes := map[string]hash.Hash{"sha1": sha1.New(), "sha256": sha256.New(), "sha384": sha512.New384(), "sha512": sha512.New()} //nolint:gosec // as above
	_, err = io.Copy(io.MultiWriter(hashes["sha1"], hashes["sha256"], hashes["sha384"], hashes["sha512"]), file)
	var sums []string
	for name, h := range hashes {
		sums = append(sums, name+":"+hex.EncodeToString(h.Sum(nil)), name+"-"+base64.StdEncoding.EncodeToString(h.Sum(nil)))
	}
	return sums, err
}

// A repacker writes the regular files of an archive to a zip, by their paths inside the package.
type repacker struct {
	out   *zip.Writer
	root  string
	room  int64 // in bytes
	files int
}

// repack refuses the whole archive if it escapes its folder or swells.
func (d *download) repack(ctx context.Context, to io.Writer) error {
	file, err := os.Open(d.file)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	r := &repacker{out: zip.NewWriter(to), root: d.root, room: min(maxUnpacked, freeUnpacked+maxRatio*info.Size())}
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	r.out.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})
	if d.zipped {
		err = r.addZip(ctx, file, info.Size())
	} else {
		err = r.addTar(ctx, file)
	}
	if err != nil {
		return err
	}
	return r.out.Close()
}

func (r *repacker) addZip(ctx context.Context, file io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return err
	}
	for _, f := range archive.File {
		content, err := f.Open()
		if err != nil {
			return err
		}
		if err := errors.Join(ctx.Err(), r.add(f.Name, f.FileInfo(), content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (r *repacker) addTar(ctx context.Context, file io.Reader) error {
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	stream := &io.LimitedReader{R: unzipped, N: r.room} // headers can swell too
	for archive := tar.NewReader(stream); ctx.Err() == nil; {
		h, err := archive.Next()
		switch {
		case stream.N == 0:
			return errSwells
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case h.Typeflag == tar.TypeXGlobalHeader:
			continue
		case h.Linkname != "" && !linksInside(h):
			return errEscapes
		case h.Linkname != "":
			continue
		}
		if err := r.add(h.Name, h.FileInfo(), archive); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// linksInside reports whether a link stays in the archive's top folder. No link is ever followed.
func linksInside(h *tar.Header) bool {
	top, _, _ := strings.Cut(inside(h.Name), "/")
	return top != "" && !path.IsAbs(h.Linkname) && strings.HasPrefix(path.Join(path.Dir(h.Name), h.Linkname)+"/", top+"/")
}

// inside returns a clean path, or "" if it could lead out of a folder on some system.
func inside(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if path.IsAbs(name) || strings.Index(name, ":") == 1 || slices.Contains(strings.Split(name, "/"), "..") {
		return ""
	}
	return path.Clean(name)
}

// add trusts the stated size, since the readers of both formats hold a file to it.
func (r *repacker) add(name string, info fs.FileInfo, content io.Reader) error {
	if r.files++; r.files > maxFiles || info.Size() < 0 || info.Size() > r.room || len(name) > maxPath {
		return errSwells
	}
	r.room -= info.Size()
	if name = inside(name); name == "" {
		return errEscapes
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	switch rest, ok := strings.CutPrefix(name, r.root+"/"); {
	case r.root == "":
		name = name[strings.Index(name, "/")+1:]
	case ok:
		name = rest
	case r.root != ".":
		return errEscapes
	}
	w, err := r.out.Create(name)
	if err != nil {
		return err
	}
	if _, err := io.CopyN(w, content, info.Size()); err != nil {
		return fmt.Errorf("read the archive: %w", err)
	}
	return nil
}
