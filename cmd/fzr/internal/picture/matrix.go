package picture

import (
	"slices"
	"strconv"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
)

// A matrix is cells in named rows and columns.
type matrix struct {
	rows, columns []string
	down, across  string    // name the two directions; either may be empty
	widest        float64   // that a cell may be
	height        float64   // of a row, if not the usual
	shares        []float64 // of the width, by column, in any unit; nil makes them equal
	square        bool
	cell          func(row, column int) cell
}

type cell struct {
	words, tip string
	under      string // a second line
	fill       colour // the zero colour is an empty cell
	marked     bool
	of         Cell // of a table in the source, if it shows one
}

// rowHeight is that of a row of words.
const rowHeight = 22

// tallPage is the height that a picture of rows starts with, and is trimmed from.
const tallPage = 900

// rowsThatFit is how many rows of words the page has room for, besides some other height.
func (p *page) rowsThatFit(besides float64) int {
	return max(1, int((p.free.Height()-besides)/rowHeight))
}

func longest(f canvas.Font, names []string) (length float64) {
	for _, name := range names {
		length = max(length, f.Measure(name))
	}
	return length
}

// drawMatrix takes its room from the top of what is free.
func (p *page) drawMatrix(m matrix) {
	const gap, longestUpright = 7, 110
	room, names, heading := p.free, coloured(p.small, p.ink), coloured(p.plain, p.muted)
	if m.down != "" {
		room.Left += lineHeight + 4
	}
	if m.across != "" {
		room.Top += lineHeight + 2
	}
	side := min(longest(names, m.rows), max(room.Width()*0.3, room.Width()-gap-m.widest*float64(len(m.columns))))
	room.Left += side + gap
	width, head := min(m.widest, room.Width()/float64(len(m.columns))), 11.0
	isUpright := longest(names, m.columns) > width-4 && (width < 56 || m.square) && m.shares == nil
	if isUpright {
		head = min(longest(names, m.columns), longestUpright, room.Height()/4)
	}
	room.Top += head + gap
	height := min(max(m.height, rowHeight), room.Height()/float64(len(m.rows)))
	if m.square {
		width = min(width, room.Height()/float64(len(m.rows)))
		height = width
	}
	room.Right, room.Bottom = room.Left+width*float64(len(m.columns)), room.Top+height*float64(len(m.rows))
	edges := m.edges(room)
	boxOf := func(row, column int) box {
		return box{Left: edges[column], Top: room.Top + float64(row)*height, Right: edges[column+1], Bottom: room.Top + float64(row+1)*height}
	}
	for i, name := range m.rows {
		p.place(text(names, names.Fit(name, side), canvas.Pt(room.Left-gap, boxOf(i, 0).Centre().Y), canvas.End))
	}
	for j, name := range m.columns {
		if at := canvas.Pt(boxOf(0, j).Centre().X, room.Top-gap); isUpright {
			p.place(upright(text(names, names.Fit(name, head), at, canvas.Start)))
		} else {
			p.place(text(names, names.Fit(name, boxOf(0, j).Width()-4), at.Plus(0, -head/2), canvas.Middle))
		}
	}
	p.place(text(heading, heading.Fit(m.across, room.Width()), canvas.Pt(room.Centre().X, p.free.Top+6), canvas.Middle))
	p.place(upright(text(heading, heading.Fit(m.down, room.Height()), canvas.Pt(p.free.Left+6, room.Centre().Y), canvas.Middle)))
	p.drawCells(m, boxOf)
	p.free.Top = room.Bottom + 12
}

// edges lists where each column starts, and where the last one ends.
func (m matrix) edges(room box) []float64 {
	edges := make([]float64, len(m.columns)+1)
	for j := range m.columns {
		if edges[j+1] = edges[j] + 1; m.shares != nil {
			edges[j+1] = edges[j] + m.shares[j]
		}
	}
	return mapped(edges, func(edge float64) float64 { return room.Left + room.Width()*edge/edges[len(m.columns)] })
}

// fitted gives each column a share by the length of its words, but none so much that it crowds the others out.
func (m matrix) fitted(p *page) matrix {
	const padding = 24
	f, longestCounted := p.small, min(320, p.free.Width()/2)
	m.shares = mapped(upTo(len(m.columns)), func(j int) float64 {
		words := mapped(upTo(len(m.rows)), func(i int) string { return m.cell(i, j).words })
		return padding + min(longestCounted, longest(f, append(words, m.columns[j])))
	})
	return m
}

// drawCells makes one shape of all the plain cells of a colour.
func (p *page) drawCells(m matrix, boxOf func(row, column int) box) {
	const leastWithGap, leastWithWords, mostEmpty = 9, 14, 700
	if first, last := boxOf(0, 0), boxOf(len(m.rows)-1, len(m.columns)-1); len(m.rows)*len(m.columns) > mostEmpty {
		p.Rect(style{Fill: p.panel}, box{Left: first.Left, Top: first.Top, Right: last.Right, Bottom: last.Bottom})
	}
	var fills []colour
	plain := map[colour][][]point{}
	for i := range m.rows {
		for j := range m.columns {
			c, b := m.cell(i, j), boxOf(i, j)
			if c == (cell{}) && len(m.rows)*len(m.columns) > mostEmpty {
				continue
			}
			if c.of.Table != nil {
				p.spots.Cells = append(p.spots.Cells, CellSpot{c.of, b})
			}
			if c.fill.A == 0 {
				c.fill = p.panel
			}
			if min(b.Width(), b.Height()) >= leastWithGap {
				b = b.Inset(0.75)
			}
			switch {
			case c.marked:
				p.Rect(style{Fill: c.fill, Stroke: p.ink, Width: 2, Tip: c.tip}, b.Inset(1))
			case c.tip != "":
				p.Rect(style{Fill: c.fill, Tip: c.tip}, b)
			case !slices.Contains(fills, c.fill):
				fills = append(fills, c.fill)
				fallthrough
			default:
				plain[c.fill] = append(plain[c.fill], b.Corners())
			}
			font := canvas.Font{Size: p.small.Size, Bold: c.marked, Colour: on(c.fill)}
			at := b.Centre()
			if c.under != "" && b.Height() >= 2*leastWithWords && font.Measure(c.under) < b.Width() {
				p.Write(text(font, c.under, at.Plus(0, 6.5), canvas.Middle))
				at = at.Plus(0, -6.5)
			}
			if words := font.Fit(c.words, b.Width()-4); b.Height() >= leastWithWords && (words == c.words || b.Width() > 40) {
				p.Write(text(font, words, at, canvas.Middle))
			}
		}
	}
	for _, fill := range fills {
		p.Polygons(style{Fill: fill}, plain[fill]...)
	}
}

// trimmed gives up the room that is still free, unless the options set the height.
func (p *page) trimmed(o Options) *page {
	if spare := float64(int(p.free.Height())); o.Height == 0 && spare > 0 {
		for i := range p.Texts {
			if p.Texts[i].At.Y > p.free.Bottom {
				p.Texts[i].At.Y -= spare
			}
		}
		p.Height -= spare
	}
	return p
}

// shade is the fill for a degree.
func (t *theme) shade(degree float64) colour {
	if !(degree > 0) {
		return colour{}
	}
	return mix(t.panel, t.hue(0), 0.12+0.88*degree)
}

var incidenceView = view{
	name: "incidence", about: "which places each transition reads and writes", draw: drawIncidence, table: tabulateIncidence,
	ofModel: func(n *net) bool { return len(n.model.Rules) > 0 },
}

// incidence is -1 for a place that a transition reads, and 1 for one that it writes.
func (t *transition) incidence(p *place) float64 {
	switch {
	case slices.Contains(t.writes, p):
		return 1
	case slices.Contains(t.reads, p):
		return -1
	}
	return 0
}

// joinedPlaces lists the places that some transitions read or write.
func (n *net) joinedPlaces(transitions []*transition) []*place {
	joined := map[*place]bool{}
	for _, t := range transitions {
		for _, p := range slices.Concat(t.reads, t.writes) {
			joined[p] = true
		}
	}
	places := filtered(n.places, func(p *place) bool { return joined[p] })
	slices.SortStableFunc(places, func(a, b *place) int { return a.ring - b.ring })
	return places
}

func transitionName(i int) string { return "t" + strconv.Itoa(i+1) }

func drawIncidence(s scene) (*page, error) {
	const narrowest = 14
	all := s.net.transitions
	p := newPage(s.Options, tallPage, "Incidence matrix of "+s.Model.Name, "A transition reads the places at −1, and writes those at +1")
	var rows []*transition
	var names []string
	next, most, mostPlaces := 0, p.rowsThatFit(130), int(p.free.Width()*0.8/narrowest)
	for next < len(all) && len(rows) < most && (next == 0 || len(s.net.joinedPlaces(append(rows, all[next]))) <= mostPlaces) {
		first := next
		alike := func(t *transition) bool {
			return slices.Equal(t.reads, all[first].reads) && slices.Equal(t.writes, all[first].writes)
		}
		for next++; len(all) > most && next < len(all) && alike(all[next]); {
			next++
		}
		rows, names = append(rows, all[first]), append(names, transitionName(first)+only(next > first+1, " to "+transitionName(next-1)))
	}
	places := s.net.joinedPlaces(rows)
	shown := places[:min(len(places), mostPlaces)]
	p.note(only(next > len(rows), "Neighbours that are alike share a row."),
		only(next < len(all), "Left out: the last "+counted(len(all)-next, "transition")+"."),
		only(len(shown) < len(places), "Left out: "+counted(len(places)-len(shown), "place")+" further in."))
	p.drawMatrix(matrix{rows: names, columns: mapped(shown, placeName), widest: 90, cell: func(i, j int) cell {
		switch rows[i].incidence(shown[j]) {
		case 1:
			return cell{words: "+1", fill: p.tint(p.hue(0), 0.5), tip: rows[i].text()}
		case -1:
			return cell{words: "−1", fill: p.tint(p.hue(1), 0.35)}
		}
		return cell{}
	}})
	return p.trimmed(s.Options), nil
}

func tabulateIncidence(s scene) (*Table, error) {
	places := s.net.joinedPlaces(s.net.transitions)
	return &Table{Columns: append([]string{"transition", "transition.line"}, mapped(places, placeName)...), Rows: func(yield func([]any) bool) {
		for i, t := range s.net.transitions {
			if !yield(append([]any{transitionName(i), float64(t.syntax().Position().Line())}, mapped(places, func(p *place) any { return t.incidence(p) })...)) {
				return
			}
		}
	}}, nil
}
