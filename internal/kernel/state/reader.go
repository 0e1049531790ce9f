package state

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
)

var errDamaged = errors.New("it is damaged")

// A reader takes a stored state in pieces, and holds back the checksum at its end. It gives
// nothing once it has failed.
type reader struct {
	in     io.Reader
	buffer []byte
	at     int    // in the buffer, of the next byte
	sum    uint32 // of the bytes before the buffer
	err    error  // that ended the input
	failed bool
}

// peek returns the next bytes: at least n of them, unless the content ends first.
func (r *reader) peek(n uint64) []byte {
	for r.err == nil && uint64(max(0, len(r.buffer)-r.at-crc32.Size)) < n {
		r.sum = crc32.Update(r.sum, crc32.IEEETable, r.buffer[:r.at])
		if r.at > 0 {
			r.buffer, r.at = r.buffer[:copy(r.buffer, r.buffer[r.at:])], 0
		}
		if len(r.buffer) == cap(r.buffer) || cap(r.buffer) < 32<<10 { // a small state needs little
			r.buffer = slices.Grow(r.buffer, cap(r.buffer)+512)
		}
		var got int
		got, r.err = r.in.Read(r.buffer[len(r.buffer):cap(r.buffer)])
		r.buffer = r.buffer[:len(r.buffer)+got]
	}
	return r.buffer[r.at:max(r.at, len(r.buffer)-crc32.Size)]
}

func (r *reader) more() bool { return !r.failed && len(r.peek(1)) > 0 }

func (r *reader) count() uint64 {
	n, size := binary.Uvarint(r.peek(binary.MaxVarintLen64))
	if r.failed = r.failed || size <= 0; r.failed {
		return 0
	}
	r.at += size
	return n
}

// field is valid until the next call.
func (r *reader) field() []byte {
	n := r.count()
	data := r.peek(n)
	if r.failed = r.failed || uint64(len(data)) < n; r.failed {
		return nil
	}
	r.at += int(n)
	return data[:n]
}

// finish skips what is left, and checks the whole.
func (r *reader) finish() error {
	for rest := r.peek(1); len(rest) > 0; rest = r.peek(1) {
		r.at += len(rest)
	}
	if !errors.Is(r.err, io.EOF) {
		return r.err
	}
	sum := crc32.Update(r.sum, crc32.IEEETable, r.buffer[:r.at])
	if r.failed || len(r.buffer)-r.at != crc32.Size || binary.LittleEndian.Uint32(r.buffer[r.at:]) != sum {
		return errDamaged
	}
	return nil
}
