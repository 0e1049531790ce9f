package picture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/cmd/fzr/internal/picture/canvas"
	"github.com/fzr-lang/fzr/internal/kernel/facts"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// A status is how an element or a fact fares in a match. The greater prevails.
type status int

const (
	unused status = iota
	lacking
	matched
)

// An object is a record's facts as a graph. A fact about one element is a trait of
// it, and a fact about more links the first of them to each of the others.
type object struct {
	elements []*element
	links    []*link
	wide     bool // some fact is about more than two elements

	numbers map[facts.Value]int
	linkOf  map[linkKey]*link
	labels  map[column]bool
}

type element struct {
	name, variable string // the second is what the match binds to it
	traits         []string
}

type link struct {
	linkKey
	directed bool
	status   status
}

type linkKey struct {
	from, to int
	kind     string
}

type column struct {
	relation *plan.Relation
	index    int
}

// labelColumns finds the columns that only describe: those in which patterns have constants and no variable.
func labelColumns(step *plan.Patterns) map[column]bool {
	labels := map[column]bool{}
	for _, l := range step.Library.Literals {
		for i := 0; i < len(l.Args) && l.Relation >= 0; i++ {
			c := column{step.Relations[l.Relation], i}
			before, seen := labels[c]
			labels[c] = l.Args[i] < 0 && (before || !seen) && len(l.Args) > 1
		}
	}
	return labels
}

func (s scene) objectOf(step *plan.Patterns, match *runtime.Match) *object {
	o := &object{numbers: map[facts.Value]int{}, linkOf: map[linkKey]*link{}, labels: labelColumns(step)}
	for i, r := range step.Relations {
		for fact := range s.Facts(r) {
			if fact.Degree > 0.5 && !step.Library.Relations[i].Auxiliary {
				o.add(fact, unused)
			}
		}
	}
	if match == nil {
		return o
	}
	for _, part := range match.Parts {
		switch {
		case part.Fact == nil || part.Fact.Relation.Hidden:
		case part.Holds:
			o.add(*part.Fact, matched)
		default:
			o.add(*part.Fact, lacking)
		}
	}
	for value, number := range o.numbers {
		o.elements[number].variable = match.Bindings[value]
	}
	return o
}

func (o *object) add(fact plan.Fact, how status) {
	var ends []int
	var details []string
	for i, arg := range fact.Args {
		if arg.IsNumber || o.labels[column{fact.Relation, i}] {
			details = append(details, plan.Constant(arg))
			continue
		}
		if _, known := o.numbers[arg]; !known {
			o.numbers[arg], o.elements = len(o.elements), append(o.elements, &element{name: arg.Text})
		}
		ends = append(ends, o.numbers[arg])
	}
	kind := joined(" ", fact.Relation.Name, strings.Join(details, " "))
	if len(slices.Compact(slices.Clone(ends))) == 1 && how == unused {
		o.elements[ends[0]].traits = append(o.elements[ends[0]].traits, kind)
	}
	directed := len(ends) == 2 && !fact.Relation.Symmetric
	for i := 1; i < len(ends); i++ {
		k := linkKey{ends[0], ends[i], kind}
		if !directed {
			k.from, k.to = min(k.from, k.to), max(k.from, k.to)
		}
		if k.from == k.to {
			continue
		}
		if o.linkOf[k] == nil {
			o.linkOf[k] = &link{k, directed, how}
			o.links = append(o.links, o.linkOf[k])
		} else if how == matched {
			o.linkOf[k].status = matched
		}
	}
	o.wide = o.wide || len(ends) > 2
}

// neighbours lists those of each element.
func (o *object) neighbours() [][]int {
	lists := make([][]int, len(o.elements))
	for _, l := range o.links {
		lists[l.from], lists[l.to] = append(lists[l.from], l.to), append(lists[l.to], l.from)
	}
	return lists
}

// crop keeps the matched elements and those nearest to them, and counts the rest.
func (o *object) crop(most int) (left int) {
	if len(o.elements) <= most {
		return 0
	}
	starts := filtered(upTo(len(o.elements)), func(i int) bool { return o.elements[i].variable != "" })
	if len(starts) == 0 {
		starts = []int{0}
	}
	hops := hopsFrom(o.neighbours(), starts...)
	kept := slices.SortedStableFunc(slices.Values(upTo(len(hops))), func(a, b int) int { return hops[a] - hops[b] })[:most]
	o.elements = mapped(kept, func(i int) *element { return o.elements[i] })
	o.links = filtered(o.links, func(l *link) bool {
		l.from, l.to = slices.Index(kept, l.from), slices.Index(kept, l.to)
		return l.from >= 0 && l.to >= 0
	})
	return len(hops) - most
}

var matchView = view{
	name: "match", about: "the record's best match, over its graph", ofVariable: definedBy("patterns"), needsRecord: true,
	draw: drawMatch, table: tabulateMatch, graph: graphMatch,
}

func (s scene) matchInWords(match *runtime.Match) string {
	if match == nil {
		return s.Describe(s.variable) + ": no class comes near"
	}
	held := len(filtered(match.Parts, func(p runtime.MatchPart) bool { return p.Holds }))
	return fmt.Sprintf("%s%s: %s of %s of the clause on %s hold", s.Describe(s.variable),
		cmp.Or(only(match.Degree == 0, "; the nearest is "+lang.Quote(match.Name)), " with "+degree(match.Degree)),
		whole(held), counted(len(match.Parts), "literal"), s.where(match.Clause))
}

func drawMatch(s scene) (*page, error) {
	step := stepOf[*plan.Patterns](s.Model, s.variable)
	match := s.BestMatch(step)
	o := s.objectOf(step, match)
	p := newPage(s.Options, max(380, s.width()*0.7), "Best match of "+s.variable.Name, s.matchInWords(match))
	left := o.crop(min(100, int(p.free.Width()*p.free.Height()/3600)))
	keys := []key{{"matched", p.hue(0)}, {"not in the match", p.faint}}
	if slices.ContainsFunc(o.links, func(l *link) bool { return l.status == lacking }) {
		keys = append(keys, key{"missing", p.hue(1)})
	}
	p.legend(keys...)
	var missing []string
	if match != nil {
		missing = mapped(filtered(match.Parts, func(p runtime.MatchPart) bool { return !p.Holds }), func(p runtime.MatchPart) string { return p.Text })
	}
	p.note(only(left > 0, "Left out: "+counted(left, "element")+" further from the match."),
		only(o.wide, "A fact about more than two elements links the first to each other one."),
		only(len(missing) > 0, "Missing: "+listed(missing, 5)+"."))
	if len(o.elements) > 0 {
		p.drawObject(o)
	}
	return p, nil
}

func (p *page) drawObject(o *object) {
	const radius = 12
	at := spreadGraph(o.neighbours(), p.free.Inset(radius+16))
	slices.SortStableFunc(o.links, func(a, b *link) int { return cmp.Compare(a.status, b.status) })
	looks := map[status]style{unused: {Stroke: p.faint}, lacking: {Stroke: p.hue(1), Width: 2, Dashed: true}, matched: {Stroke: p.hue(0), Width: 2.5}}
	for _, l := range o.links {
		look := looks[l.status]
		look.Tip = l.kind + ": " + o.elements[l.from].name + ", " + o.elements[l.to].name
		if l.directed {
			p.arrow(look, at[l.from], at[l.to].Towards(at[l.from], radius+1))
		} else {
			p.Line(look, at[l.from], at[l.to])
		}
	}
	captions := make([]string, len(o.elements))
	for i, e := range o.elements {
		traits, look := strings.Join(e.traits, ", "), style{Fill: p.panel, Stroke: p.faint}
		if e.variable != "" {
			look = style{Fill: p.hue(0)}
		}
		look.Tip = joined(": ", joined(" = ", e.variable, e.name), traits)
		p.Circle(look, at[i], radius)
		font := canvas.Font{Size: p.small.Size, Bold: true, Colour: on(look.Fill)}
		inside := only(font.Measure(traits) < 2*radius-3, traits)
		p.place(text(font, inside, at[i], canvas.Middle))
		captions[i] = joined(": ", joined(" = ", only(!strings.Contains(e.variable, plan.InventedMark), e.variable), e.name), only(inside == "", traits))
	}
	for i := range at {
		p.taken = append(p.taken, canvas.Around(at[i], 2*radius-4, 2*radius-4))
	}
	p.nameLinks(o, at)
	for i, words := range captions {
		p.caption(coloured(p.small, p.ink), at[i], radius+3, p.free.Centre(), p.small.Fit(words, 190), p.small.Fit(o.elements[i].name, 70))
	}
}

// nameLinks writes each link's kind on it. Where they are many, it says once which is the commonest.
func (p *page) nameLinks(o *object, at []point) {
	const few = 12
	counts, commonest := map[string]int{}, ""
	for _, l := range o.links {
		if counts[l.kind]++; len(o.links) > few && counts[l.kind] > counts[commonest] {
			commonest = l.kind
		}
	}
	if commonest != "" {
		p.place(text(p.small, p.small.Fit("unnamed links: "+commonest, p.free.Width()), canvas.Pt(p.free.Right, p.free.Bottom-4), canvas.End))
	}
	for _, l := range slices.Backward(o.links) {
		middle := at[l.from].Towards(at[l.to], at[l.from].Distance(at[l.to])/2)
		if font := (canvas.Font{Size: 10, Colour: p.muted}); l.kind != commonest && p.place(text(font, font.Fit(l.kind, 90), middle, canvas.Middle)) {
			p.veil()
		}
	}
}

func tabulateMatch(s scene) (*Table, error) {
	var rows [][]any
	if match := s.BestMatch(stepOf[*plan.Patterns](s.Model, s.variable)); match != nil {
		rows = mapped(match.Parts, func(p runtime.MatchPart) []any {
			return []any{match.Name, match.Degree, p.Text, cmp.Or(only(p.Holds, "matched"), only(p.Refuted, "contradicted"), "missing")}
		})
	}
	return tableOf(rows, "class", "degree", "literal", "outcome"), nil
}

func graphMatch(s scene) (*graph, error) {
	step := stepOf[*plan.Patterns](s.Model, s.variable)
	match := s.BestMatch(step)
	o := s.objectOf(step, match)
	g := &graph{undirected: !slices.ContainsFunc(o.links, func(l *link) bool { return l.directed }), note: s.matchInWords(match)}
	for _, e := range o.elements {
		g.add("ellipse", e.variable != "", joined(" = ", e.variable, e.name), strings.Join(e.traits, ", "))
	}
	for _, l := range o.links {
		g.link(l.from, l.to, l.kind, map[status]string{matched: "bold", lacking: "dashed"}[l.status])
	}
	return g, nil
}
