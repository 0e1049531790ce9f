package tabular

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// maxWorkbook is the limit on a workbook after unzipping. It is held in memory, since
// the library's temporary files would outlive a killed run.
const maxWorkbook = 1 << 30

// dateMark starts a date as it is shown. The library streams a cell's number and the
// way it is shown, but not its style, so every style of dates is made to show this.
const dateMark = "date:"

type workbook struct {
	*excelize.File
	from1904 bool
}

func convertWorkbook(r io.Reader, sheet string, out *bufio.Writer) error {
	file, err := excelize.OpenReader(r, excelize.Options{UnzipSizeLimit: maxWorkbook, UnzipXMLSizeLimit: maxWorkbook})
	if err != nil {
		return fmt.Errorf("this cannot be read as an .xlsx workbook: %w", err)
	}
	defer file.Close()
	properties, err := file.GetWorkbookProps()
	book := workbook{file, properties.Date1904 != nil && *properties.Date1904}
	if err := cmp.Or(err, book.markDates()); err != nil {
		return err
	}
	if sheet, err = book.choose(sheet); err != nil {
		return err
	}
	width := 0 // a workbook stores no empty cells at the end of a row
	for cells, err := range book.rows(sheet) {
		if len(cells) > 0 {
			width = max(width, len(cells))
			cells = append(cells, make([]cell, width-len(cells))...)
		}
		if err := cmp.Or(err, writeRow(out, cells)); err != nil {
			return err
		}
	}
	return nil
}

func (b workbook) choose(name string) (string, error) {
	sheets := b.GetSheetList()
	if name != "" {
		if index, _ := b.GetSheetIndex(name); index < 0 {
			return "", fmt.Errorf("there is no sheet %q; the sheets are %q", name, sheets)
		}
		return name, nil
	}
	sheets = slices.DeleteFunc(sheets, func(sheet string) bool {
		visible, _ := b.GetSheetVisible(sheet)
		for cells, err := range b.rows(sheet) {
			if len(cells) > 0 || err != nil {
				return !visible
			}
		}
		return true
	})
	switch len(sheets) {
	case 0:
		return "", errors.New("no sheet holds anything; is this an .xlsx workbook?")
	case 1:
		return sheets[0], nil
	}
	return "", fmt.Errorf("the sheets %q all hold something; choose one with --sheet", sheets)
}

func (b workbook) markDates() error {
	if b.Styles == nil || b.Styles.CellXfs == nil {
		return nil
	}
	styles := slices.Clone(b.Styles.CellXfs.Xf)
	format := `"` + dateMark + `"0`
	marked, err := b.NewStyle(&excelize.Style{CustomNumFmt: &format})
	if err != nil {
		return err
	}
	for i, style := range styles {
		id := style.NumFmtID
		if b.Styles.CellXfs.Xf[i].NumFmtID = nil; id != nil && b.showsDate(*id) {
			b.Styles.CellXfs.Xf[i].NumFmtID = b.Styles.CellXfs.Xf[marked].NumFmtID
		}
	}
	return nil
}

// showsDate goes by the number formats of ECMA-376, part 1, 18.8.30. A duration such as [h]:mm is a number.
func (b workbook) showsDate(id int) bool {
	for _, format := range b.Styles.NumFmts.NumFmt {
		if code := strings.ToLower(format.FormatCode); format.NumFmtID == id {
			literals := regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`)
			return strings.ContainsAny(literals.ReplaceAllString(code, ""), "dmyhs") && !regexp.MustCompile(`\[[hms]+\]`).MatchString(code)
		}
	}
	return 14 <= id && id <= 22 || 27 <= id && id <= 36 || id == 45 || id == 47 || 50 <= id && id <= 58
}

// rows yields every row, so that a message's line is the sheet's.
func (b workbook) rows(sheet string) iter.Seq2[[]cell, error] {
	return func(yield func([]cell, error) bool) {
		stored, err := b.Rows(sheet)
		if err != nil {
			yield(nil, err)
			return
		}
		shown, _ := b.Rows(sheet)
		for stored.Next() && shown.Next() {
			values, err := stored.Columns(excelize.Options{RawCellValue: true})
			texts, _ := shown.Columns()
			texts = append(texts, make([]string, len(values))...)
			cells := make([]cell, len(values))
			for i, value := range values {
				cells[i] = b.cellOf(value, texts[i])
			}
			if !yield(cells, err) {
				return
			}
		}
		if err := stored.Error(); err != nil {
			yield(nil, err)
		}
	}
}

func (b workbook) cellOf(stored, shown string) cell {
	x, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return cell{stored, stored != ""}
	case shown == "TRUE" || shown == "FALSE":
		return cell{text: strings.ToLower(shown)}
	case !strings.HasPrefix(shown, dateMark):
		return cell{text: stored}
	}
	days := float64(int64(x))
	day, _ := excelize.ExcelDateToTime(days, b.from1904)
	at := day.Add(time.Duration((x - days) * float64(24*time.Hour)).Round(time.Millisecond))
	switch {
	case x < 1:
		return cell{text: at.Format("15:04:05.999")}
	case x == days:
		return cell{text: at.Format(time.DateOnly)}
	}
	return cell{text: at.Format(localTime)}
}
