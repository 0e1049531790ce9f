package timing

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
)

// Unzipped returns the text of a gzip file.
func Unzipped(path string) (string, error) {
	zipped, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	reader, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(reader)
	return string(text), err
}
