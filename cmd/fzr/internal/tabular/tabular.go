// Package tabular turns Parquet files and Excel workbooks into CSV or JSON Lines, so
// that the one reader of data files takes them. Parquet's library is heavy, which is why
// this belongs to the command.
package tabular

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/fzr-lang/fzr/internal/data"
	"github.com/fzr-lang/fzr/internal/kernel/record"
)

// Converter returns a data.Converter. It reads the named sheet of a workbook, or
// with no name the only sheet that holds anything.
func Converter(sheet string) data.Converter {
	return func(format data.Binary, file *os.File, text io.Writer) (err error) {
		defer func() { // the library trusts the sizes that a file states
			if cause := recover(); cause != nil {
				err = fmt.Errorf("this %s is damaged: %v", format, cause)
			}
		}()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		out := bufio.NewWriter(text)
		if format == data.Parquet {
			err = convertParquet(file, info.Size(), out)
		} else {
			err = convertWorkbook(file, info.Size(), sheet, out)
		}
		if err != nil {
			return err
		}
		return out.Flush()
	}
}

// A cell is a value as text. The zero cell has no value.
type cell struct {
	text   string
	isText bool // and not a number or a truth
}

func writeRow(out *bufio.Writer, cells []cell) error {
	row, isEmpty := out.AvailableBuffer(), !slices.ContainsFunc(cells, func(c cell) bool { return c.text != "" })
	for i, c := range cells {
		if i > 0 {
			row = append(row, ',')
		}
		switch {
		case c.isText || isEmpty: // or the reader would skip the row as blank
			row = data.AppendQuoted(row, c.text)
		case record.AmbiguousMark(c.text) != 0: // or --decimal, which is for text, would make 1.234 a thousand
			row = append(append(row, c.text...), '0')
		default:
			row = append(row, c.text...)
		}
	}
	_, err := out.Write(append(row, '\n'))
	return err
}

// A local time has no offset, so the input's zone applies.
const (
	timeOfDay = "15:04:05.999999999"
	localTime = "2006-01-02T" + timeOfDay
)
