package tabular

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// maxWorkbook is the limit on a workbook after unzipping. A sheet is held in memory,
// since it lists its merged cells last.
const maxWorkbook = 1 << 30

// A workbook is a zip file of XML parts, as ECMA-376 lays it out. The libraries for it
// either misread dates, or fill tables for a millisecond at every start of the command.
type workbook struct {
	parts map[string]*zip.File // by path, in lower case
	links []link
	texts []richText // that cells share
	dates []bool     // for each style, whether it shows a date

	Properties struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation struct {
		IsDue bool `xml:"fullCalcOnLoad,attr"`
	} `xml:"calcPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		Link  string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

// A link leads from one part to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

func convertWorkbook(file io.ReaderAt, size int64, name string, out *bufio.Writer) error {
	book, err := openWorkbook(file, size)
	if err != nil {
		return fmt.Errorf("this cannot be read as an .xlsx workbook: %w", err)
	}
	sheet, err := book.choose(name)
	if err != nil {
		return err
	}
	return sheet.write(out)
}

func openWorkbook(file io.ReaderAt, size int64) (*workbook, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, err
	}
	b, room := &workbook{parts: map[string]*zip.File{}}, uint64(maxWorkbook)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return nil, errors.New("it has more than 1 GB after unzipping")
		}
		b.parts[strings.ToLower(part.Name)], room = part, room-part.UncompressedSize64
	}
	if err := b.readLinks(""); err != nil {
		return nil, err
	}
	main := b.linked("officeDocument")
	if err := cmp.Or(b.decode(main, b), b.readLinks(main)); err != nil {
		return nil, err
	}
	var shared struct {
		Texts []richText `xml:"si"`
	}
	var look styles
	for kind, into := range map[string]any{"sharedStrings": &shared, "styles": &look} {
		if part := b.linked(kind); part != "" {
			err = cmp.Or(err, b.decode(part, into))
		}
	}
	b.texts, b.dates = shared.Texts, look.dates()
	return b, err
}

func (b *workbook) decode(name string, into any) error {
	part := b.parts[strings.ToLower(name)]
	if part == nil {
		return fmt.Errorf("it lacks the part %q", name)
	}
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	if err := xml.NewDecoder(r).Decode(into); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, r) // the checksum is tested at the end
	return err
}

// readLinks takes those of a part, or with no name those of the whole file.
func (b *workbook) readLinks(name string) error {
	var list struct{ Relationship []link }
	folder, base := path.Split(name)
	err := b.decode(folder+"_rels/"+base+".rels", &list)
	for i, l := range list.Relationship {
		if !path.IsAbs(l.Target) {
			l.Target = path.Join("/", folder, l.Target)
		}
		list.Relationship[i].Target = l.Target[1:]
	}
	b.links = list.Relationship
	return err
}

// linked names the part that has some ID or is of some kind, or is "".
func (b *workbook) linked(key string) string {
	if i := slices.IndexFunc(b.links, func(l link) bool { return l.ID == key || path.Base(l.Type) == key }); i >= 0 {
		return b.links[i].Target
	}
	return ""
}

// choose reads the named sheet, or with no name the only visible one that holds anything.
func (b *workbook) choose(name string) (chosen *sheet, err error) {
	var names, filled []string
	for _, entry := range b.Sheets {
		names = append(names, entry.Name)
		if !strings.EqualFold(entry.Name, name) && (name != "" || cmp.Or(entry.State, "visible") != "visible") {
			continue
		}
		s := &sheet{Grid: grid{book: b}}
		problem := b.decode(b.linked(entry.Link), s)
		if problem != nil {
			err = fmt.Errorf("sheet %q: %w", entry.Name, problem)
		}
		if problem != nil || s.Grid.width > 0 || name != "" {
			chosen, filled = s, append(filled, entry.Name)
		}
	}
	switch {
	case len(filled) > 1:
		return nil, fmt.Errorf("the sheets %q all hold something; choose one with --sheet", filled)
	case chosen != nil:
		return chosen, err
	case name != "":
		return nil, fmt.Errorf("there is no sheet %q; the sheets are %q", name, names)
	}
	return nil, errors.New("no visible sheet holds anything")
}
