package data

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
)

// Binary is a format of data files that is not text.
type Binary = string

// The binary formats.
const (
	Parquet  Binary = "Parquet file"
	Workbook Binary = "workbook"
)

// A Converter writes the records of a binary file as CSV or JSON Lines, in UTF-8.
type Converter func(format Binary, file *os.File, text io.Writer) error

// magicSize is enough of a file's start to tell its format.
const magicSize = 5

// binaryOf returns "" for the start of a text.
func binaryOf(start []byte) Binary {
	switch text := string(start); {
	case text == "PAR1\x15": // the last byte starts any Thrift header, and no table's
		return Parquet
	case strings.HasPrefix(text, "PK\x03\x04"):
		return Workbook
	}
	return ""
}

// converted returns the text of a binary file, or nil if there is none to be had.
func converted(file *os.File, convert Converter) io.ReadCloser {
	start := make([]byte, magicSize)
	if _, err := file.ReadAt(start, 0); err != nil || convert == nil || binaryOf(start) == "" {
		return nil
	}
	text, writer := io.Pipe()
	go func() { writer.CloseWithError(convert(binaryOf(start), file, writer)) }()
	return text
}

// refuseBinary says why a binary file that was not converted cannot be read.
func refuseBinary(r *bufio.Reader) error {
	if first, _ := r.Peek(1); string(first) != "P" { // a short line on a pipe is not kept waiting
		return nil
	}
	start, _ := r.Peek(magicSize)
	if format := binaryOf(start); format != "" {
		part := map[Binary]string{Parquet: "table", Workbook: "sheet"}[format]
		return fmt.Errorf("this is a %s, which only the fzr command reads, and not from a pipe; give it the file's name, or save the %s as CSV", format, part)
	}
	return nil
}
