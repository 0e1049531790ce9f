package picture

import (
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

var cellsView = view{
	name: "cells", about: "the weighted cells that count, on the record's graph", draw: drawCells, table: tabulateCells, needsRecord: true,
	ofVariable: func(n *net, v *plan.Variable) bool {
		return v.Engine == "patterns" && stepOf[*plan.Patterns](n.model, v).Library.Mode == patterns.Weighted
	},
}

func (s scene) voteInWords(vote runtime.Vote) string {
	return signed(vote.Value) + " to " + s.variable.Elements[vote.Class]
}

func literalsOf(vote runtime.Vote) string {
	if vote.Match == nil {
		return "from the start"
	}
	literals := mapped(vote.Match.Parts, func(part runtime.MatchPart) string { return part.Text })
	return only(vote.Least > 1, "at least "+whole(int(vote.Least))+" like ") + strings.Join(literals, ", ")
}

// drawCells gives each of the heaviest cells a copy of the object.
func drawCells(s scene) (*page, error) {
	const panelWidth, panelHeight, most = 200, 210, 6
	v, step := s.variable, stepOf[*plan.Patterns](s.Model, s.variable)
	votes, rival := s.Votes(step)
	found := filtered(votes, func(vote runtime.Vote) bool { return vote.Match != nil && vote.Lean != 0 })
	given := filtered(votes, func(vote runtime.Vote) bool { return vote.Match == nil })
	columns := max(1, min(int((s.width()-2*margin)/panelWidth), len(found), most/2))
	rows := (min(len(found), most) + columns - 1) / columns
	words := s.Describe(v)
	if rival != patterns.NoClass {
		words += ", before " + lang.Quote(v.Elements[rival]) + only(len(found) == 0, "; no cell counts for either")
	}
	p := newPage(s.Options, float64(150+rows*panelHeight), "Weighted cells of "+v.Name, words)
	if len(found) > 0 {
		winner := v.Elements[int(s.Cells(v)[0])]
		p.legend(key{"for " + winner, p.leaning(1)}, key{"against it", p.leaning(-1)})
	}
	rows = min(rows, max(1, int(p.free.Height()/(0.75*panelHeight))))
	shown := found[:min(len(found), rows*columns, most)]
	objects, cropped := mapped(shown, func(vote runtime.Vote) *object { return s.objectOf(step, vote.Match) }), false
	for _, o := range objects {
		cropped = o.crop(40) > 0 || cropped
	}
	p.note(only(len(shown) < len(found), "Left out: "+counted(len(found)-len(shown), "lighter cell")+"."),
		only(cropped, "Left out: the elements far from each cell."),
		only(len(given) > 0, "From the start: "+listed(mapped(given, s.voteInWords), 3)+"."))
	width, height := p.free.Width()/float64(columns), p.free.Height()/float64(max(1, rows))
	for i, vote := range shown {
		left, top, hue := p.free.Left+float64(i%columns)*width, p.free.Top+float64(i/columns)*height, p.leaning(vote.Lean)
		room, heading := box{Left: left, Top: top, Right: left + width, Bottom: top + height}.Inset(3), strong(coloured(p.plain, mix(hue, p.ink, 0.2)))
		p.Rect(style{Fill: p.panel, Tip: literalsOf(vote)}, room)
		room = room.Inset(8)
		p.write(heading, heading.Fit(lang.Printable(s.voteInWords(vote)+", "+s.where(vote.Match.Clause)), room.Width()), canvas.Pt(room.Left, room.Top+6), canvas.Start)
		p.write(p.small, p.small.Fit(lang.Printable(literalsOf(vote)), room.Width()), canvas.Pt(room.Left, room.Top+6+lineHeight), canvas.Start)
		if room.Top += 2 * lineHeight; len(objects[i].elements) > 0 && room.Height() > 2*lineHeight {
			p.drawEmbedding(objects[i], room, hue)
		}
	}
	return p, nil
}

// drawEmbedding draws an object small, with what is matched in a colour.
func (p *page) drawEmbedding(o *object, room box, hue colour) {
	const few = 12
	radius := 9.0
	if len(o.elements) > few {
		radius = 5
	}
	at := spreadGraph(o.neighbours(), room.Inset(radius+2))
	for _, l := range o.links {
		look := style{Stroke: p.faint, Tip: l.kind}
		if l.status == matched {
			look.Stroke, look.Width = hue, 3
		}
		p.Line(look, at[l.from], at[l.to])
	}
	for i, e := range o.elements {
		look := style{Fill: p.paper, Stroke: p.faint}
		if e.variable != "" {
			look = style{Fill: hue}
		}
		look.Tip = joined(": ", e.name, strings.Join(e.traits, ", "))
		p.Circle(look, at[i], radius)
		if font := (canvas.Font{Size: 10, Colour: on(look.Fill)}); len(o.elements) <= few && font.Measure(e.name) < 2*radius {
			p.place(text(font, e.name, at[i], canvas.Middle))
		}
	}
}

func tabulateCells(s scene) (*Table, error) {
	votes, _ := s.Votes(stepOf[*plan.Patterns](s.Model, s.variable))
	return tableOf(mapped(votes, func(vote runtime.Vote) []any {
		var line any
		if vote.Match != nil {
			line = float64(vote.Match.Clause.Line())
		}
		return []any{s.variable.Elements[vote.Class], vote.Value, line, literalsOf(vote)}
	}), "class", "weight", "line", "found"), nil
}
