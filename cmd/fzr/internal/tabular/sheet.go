package tabular

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The size of Excel's grid.
const maxRows, maxColumns = 1 << 20, 1 << 14

type sheet struct {
	Grid   grid `xml:"sheetData>row"`
	Merges []struct {
		Range string `xml:"ref,attr"`
	} `xml:"mergeCells>mergeCell"`
}

// A grid holds the cells that have a value, as their rows are decoded.
type grid struct {
	book  *workbook
	rows  [][]placedCell
	width int
}

type placedCell struct {
	cell
	column int
}

type storedCell struct {
	Place   string    `xml:"r,attr"`
	Type    string    `xml:"t,attr"`
	Style   uint      `xml:"s,attr"`
	Formula *struct{} `xml:"f"`
	Value   string    `xml:"v"`
	Inline  richText  `xml:"is"`
}

// UnmarshalXML takes one row. A row or a cell that does not say where it is follows the one before.
func (g *grid) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	var row struct {
		Number int          `xml:"r,attr"`
		Cells  []storedCell `xml:"c"`
	}
	if err := d.DecodeElement(&row, &start); err != nil {
		return err
	}
	number, column := cmp.Or(row.Number, len(g.rows)+1), 0
	if number <= len(g.rows) || number > maxRows {
		return fmt.Errorf("row %d is out of place", number)
	}
	g.rows = append(g.rows, make([][]placedCell, number-len(g.rows))...)
	for _, stored := range row.Cells {
		stated, _ := placeOf(stored.Place)
		if column = cmp.Or(stated, column+1); column > maxColumns {
			return fmt.Errorf("row %d has more than %d cells", number, maxColumns)
		}
		c, err := g.book.cellOf(stored)
		if err != nil {
			return fmt.Errorf("the cell %s %w", stored.Place, err)
		} else if c.text != "" {
			g.rows[number-1], g.width = append(g.rows[number-1], placedCell{c, column - 1}), max(g.width, column)
		}
	}
	return nil
}

// placeOf reads B3 as 2 and 3.
func placeOf(name string) (column, row int) {
	for ; name != "" && name[0] >= 'A' && column <= maxColumns; name = name[1:] {
		column = 26*column + int(name[0]-'A') + 1
	}
	row, _ = strconv.Atoi(name)
	return column, row
}

// write gives every row a line, so that a message's line is the sheet's row. A cell that
// is merged over several rows stands in each.
func (s *sheet) write(out *bufio.Writer) error {
	bottoms := map[[2]int]int{}
	for _, merge := range s.Merges {
		from, to, _ := strings.Cut(merge.Range, ":")
		column, top := placeOf(from)
		_, bottoms[[2]int{top - 1, column - 1}] = placeOf(to)
	}
	cells, lasts := make([]cell, s.Grid.width), make([]int, s.Grid.width)
	for i, row := range s.Grid.rows {
		if len(row) == 0 {
			_ = out.WriteByte('\n') // a failure comes back with the next write
			continue
		}
		for column, last := range lasts {
			if i >= last {
				cells[column] = cell{}
			}
		}
		for _, c := range row {
			if i >= lasts[c.column] { // LibreOffice keeps the values that a merge hides
				cells[c.column], lasts[c.column] = c.cell, bottoms[[2]int{i, c.column}]
			}
		}
		if err := writeRow(out, cells); err != nil {
			return err
		}
	}
	return nil
}

func (b *workbook) cellOf(c storedCell) (cell, error) {
	// A program that cannot calculate saves no result, or 0, and asks the spreadsheet for it.
	if c.Formula != nil && (c.Value == "" && c.Type != "str" || c.Value == "0" && b.Calculation.IsDue) {
		return cell{}, errNoResult
	}
	switch {
	case c.Type == "inlineStr":
		return cell{c.Inline.String(), true}, nil
	case c.Value == "":
		return cell{}, nil
	case c.Type == "s":
		i, err := strconv.Atoi(c.Value)
		if err != nil || uint(i) >= uint(len(b.texts)) {
			return cell{}, errDamaged
		}
		return cell{b.texts[i].String(), true}, nil
	case c.Type == "b":
		return cell{text: strconv.FormatBool(c.Value == "1" || c.Value == "true")}, nil
	case c.Type != "" && c.Type != "n": // a formula's text, an error such as #DIV/0!, or an ISO date
		return cell{richText{Text: c.Value}.String(), true}, nil
	}
	x, err := strconv.ParseFloat(c.Value, 64)
	switch {
	case err != nil:
		return cell{}, errDamaged
	case c.Style < uint(len(b.dates)) && b.dates[c.Style] && 0 <= x && x < 3e6: // up to the year 9999
		return cell{text: b.date(x)}, nil
	case !strings.ContainsAny(c.Value, ".eE"): // which may have more digits than a float
		return cell{text: c.Value}, nil
	}
	return float(x, 64), nil // Excel stores 1.1 as 1.1000000000000001
}

var (
	errNoResult = errors.New("has a formula but no result; open the workbook in a spreadsheet program, recalculate it and save it")
	errDamaged  = errors.New("is damaged")
)

// date spells a count of days.
func (b *workbook) date(days float64) string {
	const day = 24 * 60 * 60 * 1000
	start, count := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC), int64(math.Round(days*day))
	if b.Properties.From1904 {
		start = start.AddDate(0, 0, 1462)
	} else if days < 60 { // Excel counts a 29 February 1900
		start = start.AddDate(0, 0, 1)
	}
	switch at := time.UnixMilli(start.UnixMilli() + count).UTC(); {
	case days < 1:
		return at.Format(timeOfDay)
	case count%day == 0:
		return at.Format(time.DateOnly)
	default:
		return at.Format(localTime)
	}
}

// A richText is plain, or in runs of several fonts.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

var escapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`) })

func (t richText) String() string {
	return escapes().ReplaceAllStringFunc(t.Text+strings.Join(t.Runs, ""), func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}

type numberFormat struct {
	ID   int    `xml:"numFmtId,attr"`
	Code string `xml:"formatCode,attr"`
}

type styles struct {
	Formats []numberFormat `xml:"numFmts>numFmt"`
	Cells   []numberFormat `xml:"cellXfs>xf"`
}

// dates goes by the number formats of ECMA-376, part 1, 18.8.30. A duration such as [h]:mm is a number.
func (s styles) dates() (shows []bool) {
	literal, elapsed := regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`), regexp.MustCompile(`\[[hms]+\]`)
	own := map[int]bool{}
	for _, format := range s.Formats {
		code := strings.ToLower(format.Code)
		own[format.ID] = strings.ContainsAny(literal.ReplaceAllString(code, ""), "dmyhs") && !elapsed.MatchString(code)
	}
	for _, style := range s.Cells {
		isDate, isOwn := own[style.ID]
		id := style.ID
		shows = append(shows, isDate || !isOwn && (14 <= id && id <= 22 || 27 <= id && id <= 36 || id == 45 || id == 47 || 50 <= id && id <= 58))
	}
	return shows
}
