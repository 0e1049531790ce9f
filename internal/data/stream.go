package data

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const blockSize = 256 << 10

// A stream is a file's text, unzipped and decoded, with "\n" for every line end.
// A goroutine reads ahead, so that waiting for text can be given up.
type stream struct {
	ctx    context.Context
	live   bool // more text may be long in coming
	pieces chan string
	err    error // why pieces was closed

	text  string // read, and not yet taken
	line  int    // on which text starts
	ended bool   // nothing follows text
}

func newStream(ctx context.Context, r io.Reader, enc encoding.Encoding, live bool) *stream {
	s := &stream{ctx: ctx, live: live, pieces: make(chan string, 128), line: 1}
	go func() {
		defer close(s.pieces)
		if err := s.pump(r, enc); !errors.Is(err, io.EOF) {
			s.err = err
		}
	}()
	return s
}

func (s *stream) pump(r io.Reader, enc encoding.Encoding) error {
	if enc == unicode.UTF8 {
		enc = nil
	}
	r, err := decoded(r, enc)
	buffer, ends := make([]byte, 32<<10), lineEnds{}
	for err == nil {
		var n int
		if n, err = r.Read(buffer); n == 0 {
			continue
		}
		piece := string(buffer[:n])
		if enc != nil { // what the decoder gave up on must not pass for text
			piece = strings.ReplaceAll(piece, "\ufffd", "\xff")
		}
		select {
		case s.pieces <- ends.unify(piece):
		case <-s.ctx.Done():
			return s.ctx.Err()
		}
	}
	return err
}

// lineEnds makes "\n" of every line end. Where the first line ends in "\n" alone, a return
// between quotes is no line end, but part of a text.
type lineEnds struct {
	first       byte // of the first line end; 0 before it
	quoted      bool
	afterReturn bool
}

func (e *lineEnds) unify(piece string) string {
	if at := strings.IndexAny(piece, "\r\n"); e.first == 0 && at >= 0 {
		e.first = piece[at]
	}
	if e.afterReturn {
		piece = strings.TrimPrefix(piece, "\n")
	}
	parts := []string{piece}
	if e.first != '\r' && strings.Contains(piece, "\r") {
		parts = strings.Split(piece, `"`)
	} else if e.first != '\r' {
		e.quoted = e.quoted != (strings.Count(piece, `"`)%2 == 1)
	}
	for i, part := range parts {
		if e.quoted = e.quoted != (i > 0); !e.quoted || e.first == '\r' {
			parts[i] = strings.ReplaceAll(strings.ReplaceAll(part, "\r\n", "\n"), "\r", "\n")
		}
	}
	piece, last := strings.Join(parts, `"`), piece
	e.afterReturn = strings.HasSuffix(last, "\r") && !strings.HasSuffix(piece, "\r")
	return piece
}

func decoded(r io.Reader, enc encoding.Encoding) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	magic, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err := refuseBinary(buffered); err != nil {
		return nil, err
	}
	if r = buffered; string(magic) == "\x1f\x8b" {
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	if enc == nil {
		enc = encoding.Nop // stray bytes matter only where they are used
	}
	return transform.NewReader(r, unicode.BOMOverride(enc.NewDecoder())), nil
}

// fill waits for more text, or for the end. It doubles a long text if it can,
// since the caller will scan all of it again.
func (s *stream) fill() error {
	pieces, size := []string{s.text}, len(s.text)
	goal := min(max(blockSize, 2*size), MaxRecordSize+1)
	var impatient <-chan time.Time
	for size < goal && !s.ended {
		if s.live && len(pieces) > 1 && len(s.pieces) == 0 {
			if len(s.text) < blockSize {
				break
			}
			impatient = time.After(20 * time.Millisecond)
		}
		select {
		case piece, open := <-s.pieces:
			if !open && s.err != nil && len(pieces) == 1 {
				return s.err
			} else if !open && s.err != nil {
				goal = 0 // the text before a failure is still good
			}
			s.ended = !open && s.err == nil
			pieces, size = append(pieces, piece), size+len(piece)
		case <-impatient:
			goal = 0
		case <-s.ctx.Done():
			return s.ctx.Err()
		}
	}
	s.text = strings.Join(pieces, "")
	return nil
}

// take removes the first n bytes of the text.
func (s *stream) take(n int) span {
	taken := span{s.text[:n], s.line}
	s.text, s.line = s.text[n:], s.line+strings.Count(taken.text, "\n")
	return taken
}

// A span is the text of one record.
type span struct {
	text string
	line int
}

// lineEnd returns where the line that holds text[from] ends, and whether it does.
func lineEnd(text string, from int) (int, bool) {
	if n := strings.IndexByte(text[from:], '\n'); n >= 0 {
		return from + n, true
	}
	return len(text), false
}
