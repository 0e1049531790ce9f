package serve

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.etcd.io/bbolt"
	bberrors "go.etcd.io/bbolt/errors"

	"github.com/fzr-lang/fzr"
	"github.com/fzr-lang/fzr/internal/data"
)

// A disk is the file of --store. Its one bucket is named for the format, and is made by the
// first change. In that lies a bucket for each relation that is supplied. A row's key is a digest
// of its arguments, since those may be too long for a key, and then a serial number, which keeps
// the rows' order. Its value is from data.AppendRow.
type disk struct {
	db    *bbolt.DB
	isNew bool // it has had no change, which is not the same as having no facts
}

const (
	diskFormat = "fzr facts 1"
	degreeSize = 8 // at the start of a value
	digestSize = 20
	keySize    = digestSize + 8
)

func openDisk(path string) (*disk, error) {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: time.Second, FreelistType: bbolt.FreelistMapType})
	if errors.Is(err, bberrors.ErrTimeout) {
		return nil, fmt.Errorf("another program is using the store %s", path)
	} else if err != nil {
		return nil, fmt.Errorf("cannot open %s as a store of facts: %w", path, err)
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil { // so that a new file outlasts a power cut
		_ = folder.Sync() // not every system can
		folder.Close()
	}
	d := &disk{db: db, isNew: true}
	err = db.View(func(tx *bbolt.Tx) error {
		return tx.ForEach(func(name []byte, _ *bbolt.Bucket) error {
			if d.isNew = false; string(name) != diskFormat {
				return fmt.Errorf("%s holds %.40q, and this fzr reads %q", path, name, diskFormat)
			}
			return nil
		})
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return d, nil
}

// A row is a fact on its way to the disk.
type row struct {
	key   [keySize]byte
	value []byte
	holds bool // its degree is not 0
}

func rowOf(fact fzr.Fact, serial uint64) row {
	r := row{value: data.AppendRow(nil, fact), holds: fact.Degree() > 0}
	digest := sha256.Sum256(r.value[data.RowHead:])
	copy(r.key[:digestSize], digest[:])
	binary.BigEndian.PutUint64(r.key[digestSize:], serial)
	return r
}

// apply returns once all of a change is on disk. It does there what a store does in memory.
func (d *disk) apply(change fzr.Change, countsRows func(relation string) (counted, repeats bool)) error {
	if len(change.Add)+len(change.Remove) == 0 {
		return nil
	}
	err := d.db.Update(func(tx *bbolt.Tx) error {
		all, err := tx.CreateBucketIfNotExists([]byte(diskFormat))
		if err != nil {
			return err
		}
		for _, fact := range change.Remove {
			if bucket := all.Bucket([]byte(fact.Relation)); bucket != nil && !data.IsNoFacts(fact) {
				if err := removeRows(bucket, rowOf(fact, 0), func(_, _ []byte) bool { return true }); err != nil {
					return err
				}
			}
		}
		added, serial := map[string][]row{}, all.Sequence()
		for _, fact := range change.Add {
			rows := added[fact.Relation]
			if !data.IsNoFacts(fact) {
				serial++
				rows = append(rows, rowOf(fact, serial))
			}
			added[fact.Relation] = rows
		}
		for relation, rows := range added {
			counted, repeats := countsRows(relation)
			if err := addRows(all, relation, rows, counted, repeats); err != nil {
				return err
			}
		}
		return all.SetSequence(serial)
	})
	d.isNew = d.isNew && err != nil
	return err
}

func addRows(all *bbolt.Bucket, relation string, rows []row, counted, repeats bool) error {
	bucket, err := all.CreateBucketIfNotExists([]byte(relation))
	if err != nil {
		return err
	}
	// Pages split only at the commit, so keys in another order would take quadratic time.
	slices.SortFunc(rows, func(a, b row) int { return bytes.Compare(a.key[:], b.key[:]) })
	for i, r := range rows {
		known := false
		if !repeats {
			err = removeRows(bucket, r, func(key, value []byte) bool {
				known = known || bytes.Equal(value, r.value)
				isEarlier := binary.BigEndian.Uint64(key[digestSize:]) <= all.Sequence()
				return isEarlier && !bytes.HasPrefix(value, r.value[:degreeSize])
			})
		}
		if err == nil && r.holds && (counted || !known) {
			err = bucket.Put(rows[i].key[:], r.value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// removeRows removes some of those that have the arguments of one.
func removeRows(bucket *bbolt.Bucket, like row, chosen func(key, value []byte) bool) error {
	var keys [][]byte
	cursor, digest := bucket.Cursor(), like.key[:digestSize]
	for key, value := cursor.Seek(digest); bytes.HasPrefix(key, digest); key, value = cursor.Next() {
		if chosen(key, value) {
			keys = append(keys, key)
		}
	}
	for _, key := range keys { // a cursor loses its place at a deletion
		if err := bucket.Delete(key); err != nil {
			return err
		}
	}
	return nil
}

// read lists the facts of some relations, each in the order in which they were added.
func (d *disk) read(wanted map[string]bool) (list []fzr.Fact, err error) {
	type numbered struct {
		serial uint64
		value  []byte
	}
	err = d.db.View(func(tx *bbolt.Tx) error {
		all := tx.Bucket([]byte(diskFormat))
		return all.ForEachBucket(func(name []byte) error {
			relation := string(name)
			if !wanted[relation] {
				return nil
			}
			damaged := fmt.Errorf("a fact of %s is damaged", relation)
			var rows []numbered
			cursor := all.Bucket(name).Cursor()
			for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
				if len(key) != keySize || len(value) < data.RowHead || !bytes.HasPrefix(new(sha256.Sum256(value[data.RowHead:]))[:], key[:digestSize]) {
					return damaged
				}
				rows = append(rows, numbered{binary.BigEndian.Uint64(key[digestSize:]), value})
			}
			slices.SortFunc(rows, func(a, b numbered) int { return cmp.Compare(a.serial, b.serial) })
			list = append(slices.Grow(list, len(rows)+1), fzr.NoFacts(relation))
			for _, row := range rows {
				fact, ok := data.ReadRow(relation, row.value)
				if !ok {
					return damaged
				}
				list = append(list, fact)
			}
			return nil
		})
	})
	return list, err
}
