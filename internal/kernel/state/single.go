package state

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/fzr-lang/fzr/internal/kernel/safefile"
)

// EncodeOne is Encode for a single series.
func (f *Format) EncodeOne(id string, series Series, learned [][]byte) []byte {
	return f.Encode(&Table{
		each: part{len(series.Cells), len(series.Windows), len(series.Logs)}, rows: map[string]int{id: 0},
		cells: series.Cells, windows: series.Windows, logs: series.Logs, clocks: series.Clocks,
	}, learned)
}

// DecodeOne is Decode into a fresh series. It refuses a state of several ids, of which
// all but one would be lost.
func (f *Format) DecodeOne(data []byte, into Series) (id string, learned [][]byte, err error) {
	stored, err := f.Decode(data)
	if err != nil {
		return "", nil, err
	}
	count := 0
	for name, row := range stored.Table.rows {
		if series := stored.Table.at(row); !series.isEmpty() {
			id, count = name, count+1
			into.Take(&series)
		}
	}
	if count > 1 {
		return "", nil, fmt.Errorf("it holds the series of %d ids, and a State keeps one; use States", count)
	}
	return id, stored.Learned, nil
}

// Origin is where a single series came from. A program holds no lock between Load and Save,
// so Save checks that no other has saved there meanwhile. It is one word, since a program
// may keep millions of series, and what that points to never changes.
type Origin struct{ source *source }

type source struct {
	id     string            // that the series has in the stored form
	path   string            // of the last Load or Save,
	digest [sha256.Size]byte // and its content then, which is empty if it did not exist
}

func (o Origin) known() source {
	if o.source == nil {
		return source{}
	}
	return *o.source
}

// ID is the id that the series was stored under.
func (o Origin) ID() string { return o.known().id }

// WithID returns the origin with another id.
func (o Origin) WithID(id string) Origin {
	next := o.known()
	next.id = id
	return Origin{&next}
}

func (o Origin) withFile(path string, digest [sha256.Size]byte) Origin {
	if whole, err := filepath.Abs(safefile.Resolve(path)); err == nil {
		path = whole
	}
	return Origin{&source{o.ID(), path, digest}}
}

// Load gives a file's content to restore.
func (o *Origin) Load(path string, restore func([]byte) error) error {
	return o.Read(path, func(in io.Reader) error {
		content, err := io.ReadAll(in)
		if err != nil {
			return err
		}
		return restore(content)
	})
}

// Read is Load in pieces. The restore must read to the end.
func (o *Origin) Read(path string, restore func(io.Reader) error) error {
	digest := sha256.New()
	file, err := safefile.Open(path)
	if err == nil {
		defer file.Close()
		if err = restore(io.TeeReader(file, digest)); err != nil {
			return fmt.Errorf("cannot go on from %s: %w", path, err)
		}
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		*o = o.withFile(path, [sha256.Size]byte(digest.Sum(nil)))
	}
	return err
}

// Save replaces a file, under the lock that fzr run takes.
func (o *Origin) Save(path string, content []byte) error {
	unlock, err := safefile.Lock(context.Background(), path)
	if err != nil {
		return err
	}
	defer unlock()
	last, next := o.known(), o.withFile(path, sha256.Sum256(content))
	if next.source.path == last.path {
		if now, err := safefile.Read(path); err == nil && sha256.Sum256(now) != last.digest {
			return fmt.Errorf("another writer has saved %s meanwhile; load it again", path)
		}
	}
	if err := safefile.Write(path, content); err != nil {
		return err
	}
	*o = next
	return nil
}
