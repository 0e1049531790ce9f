package picture

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/lang"
)

const (
	placeRadius = 9
	coreRadius  = 22
)

// A ringDrawing is a system being drawn on a page.
type ringDrawing struct {
	*page
	*system
	scene    scene
	centre   point
	rim      float64 // the radius of the supervisor's circle
	step     int
	strength map[*transition]float64
}

func drawRings(s scene) (*page, error) {
	step, err := s.step()
	if err != nil {
		return nil, err
	}
	d, last := ringDrawing{scene: s, step: step, strength: s.strengths(step)}, s.net.lastRing()
	d.page = newPage(s.Options, min(s.width(), 460+float64(70*last+6*(len(s.net.places)+len(s.net.transitions))))+90, "Rings of "+s.Model.Name, d.subtitle())
	const noteLine, noteLength = 14, 1100 // at its longest
	room := d.free
	room.Top, room.Bottom = room.Top+10, room.Bottom-6-noteLine*min(3, math.Ceil(noteLength/room.Width()))
	d.centre, d.rim = room.Centre(), min(room.Width(), room.Height())/2
	innermost := filtered(s.net.places, func(p *place) bool { return p.ring == last })
	d.system = s.net.layOut(d.rim*0.87, max(coreRadius+d.rim*0.17, min(d.rim*0.4, 11*float64(len(innermost)))), d.strength)
	d.note("Circles are places"+only(len(s.Model.Rules) > 0, ", bars are rules")+only(len(s.net.transitions) > len(s.Model.Rules), ", squares are engines")+".",
		only(slices.ContainsFunc(s.net.places, func(p *place) bool { return p.sources != nil }), "A dashed arc is a formula or a clause."),
		only(d.bundledRules, "Rules that have no room are bundled"+only(s.Record, ", all but the strongest")+"."),
		only(d.bundledPlaces, "A double circle is several places."))
	names := d.drawBands()
	d.drawLoop()
	d.drawArcs()
	for _, o := range d.orbits {
		for _, b := range o.bodies {
			d.drawBody(b)
		}
	}
	for _, name := range names {
		if d.place(name) {
			d.Rect(style{Fill: translucent(d.panel, 0.8)}, name.Box().Inset(-1.5))
		}
	}
	d.writeLabels()
	return d.page, nil
}

func (d ringDrawing) subtitle() string {
	n := d.scene.net
	switch last := n.lastRing() + 2; d.step {
	case 0:
		return counted(len(n.places), "place") + " and " + counted(len(n.transitions), "transition") + " in " + counted(n.lastRing(), "ring")
	case 1:
		return "Step 1 of " + whole(last) + ": the inputs hold their tokens"
	case last:
		return "Step " + whole(last) + " of " + whole(last) + ": the outputs meet in the core; " + whole(len(d.strength)) + " of " + counted(len(n.transitions), "transition") + " fired"
	default:
		return "Step " + whole(d.step) + " of " + whole(last) + ": ring " + whole(d.step-1) + " has fired"
	}
}

func (d ringDrawing) polar(radius, turn float64) point {
	sin, cos := math.Sincos(2 * math.Pi * turn)
	return d.centre.Plus(radius*sin, -radius*cos)
}

func (d ringDrawing) at(b *body) point { return d.polar(b.radius, b.turn) }

// drawBands draws the rings, and returns their names for later.
func (d ringDrawing) drawBands() (names []canvas.Text) {
	for i, o := range d.orbits {
		if i > 0 && o.ring == d.orbits[i-1].ring {
			continue
		}
		edge, name := o.radius+placeRadius+3, "inputs"
		if i > 0 {
			edge, name = (o.radius+d.orbits[i-1].radius)/2, "ring "+whole(o.ring)
		}
		if d.isFolded(o.ring) {
			name = "rings " + whole(d.foldedFrom) + " to " + whole(d.foldedTo)
		}
		fill := d.panel
		if o.ring == d.step-1 || d.isFolded(o.ring) && d.isFolded(d.step-1) {
			fill = d.tint(d.hue(0), 0.13)
		}
		d.Circle(style{Fill: fill, Stroke: d.paper, Width: 4}, d.centre, edge)
		names = append(names, text(d.small, name, d.polar(edge-12, 0).Plus(6, 0), canvas.Start))
	}
	d.Circle(style{Fill: d.paper}, d.centre, coreRadius+d.rim*0.06)
	return names
}

// drawLoop draws the way from the core through the supervisor to the inputs.
func (d ringDrawing) drawLoop() {
	top, loop := d.polar(d.rim, 0), style{Stroke: d.faint, Dashed: true}
	d.Circle(loop, d.centre, d.rim)
	d.arrow(loop, d.polar(coreRadius, 0), top.Plus(0, placeRadius))
	for _, o := range d.orbits[:min(1, len(d.orbits))] {
		for _, b := range o.bodies {
			if b.has(lang.Input) {
				d.Line(loop, d.polar(d.rim, b.turn), d.at(b))
			}
		}
	}
	d.Circle(style{Fill: d.paper, Stroke: d.muted, Width: 1.5, Tip: "in training it holds the error, and every change made"}, top, placeRadius)
	d.place(text(coloured(d.plain, d.muted), "supervisor", top.Plus(14, -9), canvas.Start))
	core := style{Fill: d.paper, Stroke: d.ink, Width: 1.5}
	font := strong(d.plain)
	if d.reachesCore() {
		core.Fill, font.Colour = d.ink, d.paper
	}
	d.Circle(core, d.centre, coreRadius)
	d.write(font, "core", d.centre, canvas.Middle)
	d.taken = append(d.taken, canvas.Around(d.centre, 2*coreRadius, 2*coreRadius))
}

func (d ringDrawing) reachesCore() bool { return d.step == d.scene.net.lastRing()+2 }

// liveness is the strength of a body's transitions, or 1 if its places hold a token.
func (d ringDrawing) liveness(b *body) (strength float64) {
	for _, t := range b.transitions {
		strength = max(strength, d.strength[t])
	}
	if slices.ContainsFunc(b.places, func(p *place) bool { return p.ring < d.step && d.scene.token(p) != "" }) {
		return 1
	}
	return strength
}

// spiral leads from one body to another the short way round, and so never through the core.
func (d ringDrawing) spiral(from, to *body) []point {
	sweep := math.Remainder(to.turn-from.turn, 1)
	start, end, n := d.at(from), d.at(to), 8+int(math.Abs(sweep)*60)
	var path []point
	for i := range n + 1 {
		t := float64(i) / float64(n)
		radius := from.radius + (to.radius-from.radius)*t
		if from.radius == to.radius {
			radius -= 18 * math.Sin(math.Pi*t)
		}
		if p := d.polar(radius, from.turn+sweep*t*t*(3-2*t)); p.Distance(end) > to.size()+5 {
			path = append(path, p)
		}
	}
	if len(path) == 0 {
		path = []point{start}
	}
	return append(simplified(path), end.Towards(path[len(path)-1], to.size()+1))
}

func (b *body) size() float64 {
	if len(b.transitions) == 1 && b.transitions[0].rule != nil {
		return 3
	}
	return placeRadius
}

func (d ringDrawing) drawArcs() {
	const fewArcs = 4
	type arc struct {
		path     []point
		strength float64
		computes bool
	}
	var arcs []arc
	live := map[*body]float64{}
	for _, o := range d.orbits {
		for _, b := range o.bodies {
			live[b] = d.liveness(b)
		}
	}
	for _, o := range d.orbits {
		for _, b := range o.bodies {
			for _, from := range b.from {
				in := arc{d.spiral(from, b), min(live[from], live[b]), from.places != nil && b.places != nil}
				if len(b.transitions) > 1 && len(b.from) > fewArcs { // which of them carried a token is not shown
					in.strength = 0
				}
				arcs = append(arcs, in)
			}
			if b.has(lang.Output) {
				out := arc{path: []point{d.at(b), d.polar(coreRadius+1, b.turn)}}
				if d.reachesCore() {
					out.strength = live[b]
				}
				arcs = append(arcs, out)
			}
		}
	}
	slices.SortStableFunc(arcs, func(a, b arc) int { return cmp.Compare(a.strength, b.strength) })
	thinning := min(1, max(0.3, 6/math.Sqrt(float64(len(arcs)))))
	for _, a := range arcs {
		line := style{Stroke: translucent(d.faint, thinning), Dashed: a.computes}
		if a.strength > 0 {
			line.Stroke, line.Width = translucent(d.hue(0), (0.3+0.6*min(a.strength, 1))*(0.4+0.6*thinning)), 0.8+1.6*min(a.strength, 1)*thinning
		}
		d.arrow(line, a.path...)
	}
}

func (d ringDrawing) drawBody(b *body) {
	at, live := d.at(b), d.liveness(b)
	look := style{Fill: d.paper, Stroke: d.ink, Width: 1.5, Tip: d.tip(b)}
	d.taken = append(d.taken, canvas.Around(at, 2*placeRadius-2, 2*placeRadius-2))
	if b.places != nil {
		if d.Circle(look, at, placeRadius); len(b.places) > 1 {
			d.Circle(style{Stroke: d.ink}, at, placeRadius-3)
		}
		if live > 0 {
			d.Circle(style{Fill: d.ink, Tip: look.Tip}, at, 4)
		}
		return
	}
	look.Stroke, look.Width = d.muted, 1
	if live > 0 {
		look.Fill, look.Stroke = d.tint(d.hue(0), 0.25+0.75*live), d.hue(0)
	} else if d.step == 0 {
		look.Fill = d.muted
	}
	bar := func(radius, thickness float64) {
		sin, cos := math.Sincos(2 * math.Pi * b.turn)
		d.Polygons(look, mapped(canvas.Around(point{}, 14, thickness).Corners(), func(c point) point {
			return d.polar(radius, b.turn).Plus(c.X*cos-c.Y*sin, c.X*sin+c.Y*cos)
		}))
	}
	switch {
	case len(b.transitions) > 1:
		bar(b.radius-6, 4)
		bar(b.radius, 4)
		bar(b.radius+6, 4)
	case b.transitions[0].rule == nil:
		bar(b.radius, 14)
	default:
		bar(b.radius, 6)
	}
}

func (d ringDrawing) tip(b *body) string {
	switch {
	case len(b.places) > 1:
		return listed(mapped(b.places, placeName), 12)
	case len(b.transitions) == 1:
		t := b.transitions[0]
		return joined(": ", only(t.rule != nil && d.strength[t] > 0, degree(d.strength[t])), t.text()) + " (" + d.scene.where(t.syntax()) + ")"
	}
	return d.label(b)
}

func placeName(p *place) string { return p.name }

func (d ringDrawing) label(b *body) string {
	switch {
	case len(b.places) > 1:
		return counted(len(b.places), "place")
	case b.places != nil && b.places[0].ring < d.step:
		return b.places[0].name + ": " + cmp.Or(d.scene.token(b.places[0]), "none")
	case b.places != nil:
		return b.places[0].name
	case len(b.transitions) > 1:
		return counted(len(b.transitions), "rule") + only(d.liveness(b) > 0, ", up to "+degree(d.liveness(b)))
	case b.transitions[0].rule == nil:
		return b.transitions[0].writes[0].variable.Engine
	}
	return only(d.liveness(b) > 0, degree(d.liveness(b)))
}

// writeLabels names the places first, each as far from the core as there is room.
func (d ringDrawing) writeLabels() {
	for _, ofPlaces := range []bool{true, false} {
		for _, o := range d.orbits {
			for _, b := range o.bodies {
				font := coloured(d.small, d.ink)
				if ofPlaces {
					font = d.plain
					font.Bold = b.has(lang.Output)
				}
				if words := d.label(b); words != "" && (b.places != nil) == ofPlaces {
					brief, _, _ := strings.Cut(words, ", up to ")
					if len(b.places) == 1 {
						brief = b.places[0].name
					}
					d.caption(font, d.at(b), placeRadius+4, d.centre, font.Fit(words, 220), font.Fit(brief, 120), font.Fit(brief, 60))
				}
			}
		}
	}
}
