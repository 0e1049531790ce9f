package golang

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/fzr-lang/fzr/internal/kernel/patterns"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

// maxSpecialised is how many branches get a function each. Those nearest to the
// root do most of the work, and the kernel walks the rest from the table.
const maxSpecialised = 400

func (g *generator) patterns(step *plan.Patterns) []jen.Code {
	name := step.Variable.Name
	network := g.engine(step, name+" network", func(network jen.Code) jen.Code {
		s := &specialiser{generator: g, step: step, network: step.Network(), room: maxSpecialised}
		made := g.function(patterns.NewNetwork).Call(g.table(name+" library", &step.Library), s.specialise())
		g.declareMatch(step, network)
		return made
	})
	return []jen.Code{
		jen.Line().Add(comment("%s = patterns, of %d classes", lang.Quote(name), step.Library.Classes)),
		g.keepEvidence(step.Variable, network),
		g.try(jen.Add(network).Dot("Run").Call(database(), jen.Id("f").Index(jen.Op(":")))),
	}
}

// A specialiser writes the walk of a small object, with the trie's masks as constants.
type specialiser struct {
	*generator
	step    *plan.Patterns
	network *patterns.Network
	room    int
	pending []specialisedFork
}

type specialisedFork struct {
	number int
	name   string
}

// specialise writes the functions breadth first, and returns the root's.
func (s *specialiser) specialise() jen.Code {
	root := s.functionOf(0)
	for ; len(s.pending) > 0; s.pending = s.pending[1:] {
		fork, matcher := s.pending[0], jen.Id("m").Op("*").Add(typeOf[patterns.Matcher](s.generator))
		if fork.number == 0 {
			s.helpers = append(s.helpers, comment("%s finds the classes of %s in a small object.", fork.name, lang.Quote(s.step.Variable.Name)).Line().
				Func().Id(fork.name).Params(matcher).Block(s.descent(0, jen.Lit(0))...))
			continue
		}
		s.helpers = append(s.helpers, jen.Func().Id(fork.name).Params(matcher, jen.List(jen.Id("set"), jen.Id("used")).Uint64()).Block(s.sift(fork.number)))
	}
	return root
}

func (s *specialiser) functionOf(number int) *jen.Statement {
	name := s.names.private(fmt.Sprint(s.step.Variable.Name, " branch ", number))
	s.room, s.pending = s.room-1, append(s.pending, specialisedFork{number, name})
	return jen.Id(name)
}

func matcher(member string) *jen.Statement { return jen.Id("m").Dot(member) }

func isLive(number int) *jen.Statement { return matcher("Live").Index(jen.Lit(number)).Op("!=").Lit(0) }

// sift is Matcher.Sift for one branch.
func (s *specialiser) sift(number int) jen.Code {
	fork, set := &s.network.Forks[number], jen.Id("set")
	body := []jen.Code{
		matcher("At").Index(jen.Lit(int(fork.Depth))).Op("=").Uint32().Call(jen.Qual("math/bits", "TrailingZeros64").Call(set)),
	}
	for _, formula := range fork.Ends {
		body = append(body, comment("%s", lang.Text(s.step.Planned[formula].Clause)))
	}
	if fork.Ends != nil {
		body = append(body, matcher("Arrive").Call(jen.Lit(number)))
	}
	body = append(body, s.descent(number, jen.Id("used").Op("|").Add(set).Op("&").Op("-").Add(set))...)
	return jen.For(matcher("Charge").Call(set), jen.Add(set).Op("!=").Lit(0).Op("&&").Add(isLive(number)), jen.Add(set).Op("&=").Add(set).Op("-").Lit(1)).Block(body...)
}

// descent is Matcher.Descend for one branch.
func (s *specialiser) descent(number int, used jen.Code) (code []jen.Code) {
	fork := &s.network.Forks[number]
	if fork.First == 0 {
		return nil
	}
	if int(fork.Last-fork.First) > s.room {
		return []jen.Code{matcher("Descend").Call(jen.Lit(number), used)}
	}
	code, used = []jen.Code{jen.Id("taken").Op(":=").Uint64().Call(used)}, jen.Id("taken")
	for i := int(fork.First); i < int(fork.Last); i++ {
		child := &s.network.Forks[i]
		take := matcher("Scan").Call(jen.Lit(i), used)
		if child.Masks != nil {
			sift := matcher("Sift").Call(jen.Lit(i), jen.Id("next"), used)
			if child.Rest == nil {
				sift = s.functionOf(i).Call(jen.Id("m"), jen.Id("next"), used)
			}
			take = jen.If(jen.Id("next").Op(":=").Add(s.candidates(child.Masks, used)), jen.Id("next").Op("!=").Lit(0)).Block(sift)
		}
		code = append(code, jen.If(isLive(i)).Block(take))
	}
	return code
}

func (s *specialiser) candidates(masks []patterns.Mask, used jen.Code) jen.Code {
	set := jen.Op("^").Add(used)
	for _, mask := range masks {
		word, op := jen.Lit(int(mask.Word)), "&"
		if mask.Anchor != s.network.NoAnchor() {
			word.Op("+").Add(matcher("At").Index(jen.Lit(int(mask.Anchor))))
		}
		if mask.Flip != 0 {
			op = "&^"
		}
		set.Op(op).Add(matcher("Words").Index(word))
	}
	return set
}

// declareMatch writes the function that streams a block's embeddings, and its types.
func (g *generator) declareMatch(step *plan.Patterns, network jen.Code) {
	v := step.Variable
	function, options, embedding := g.names.exported("match "+v.Name), g.names.exported(v.Name+" search"), g.names.exported(v.Name+" embedding")
	unproved := g.names.exported("err " + v.Name + " unproved")
	class := g.fields[v].goType
	asked := func(field string) jen.Code { return jen.Id(field).Op(":").Id("search").Dot(field) }
	evaluate := jen.Func().Params(contextParam()).Error().Block(
		jen.List(jen.Id("_"), jen.Err()).Op(":=").Id("EvalContext").Call(jen.Id("ctx"), jen.Id("in")), jen.Return(jen.Err()))
	pass := jen.Func().Params(jen.Id("class").Int(), jen.Id("names").Index().String(), jen.Id("values").Index().Any()).Bool().Block(
		jen.Return(jen.Id("yield").Call(jen.Id(embedding).Values(jen.Add(class).Call(jen.Id("class").Op("+").Lit(1)), jen.Id("names"), jen.Id("values")))))

	g.helpers = append(g.helpers,
		comment("%s says which embeddings are wanted. Its zero value asks for all.", options).Line().Type().Id(options).Struct(
			jen.Id("Classes").Index().Add(class).Add(comment("nil for all")),
			jen.Id("Distinct").Bool().Add(comment("one for each class and set of elements")),
			jen.Id("Limit").Int64().Add(comment("for each class, if above 0")),
			jen.Id("Nodes").Int64().Add(comment("replaces the model's budget, if above 0"))),
		comment("%s is one way in which a class matches. Its lists must not be changed.", embedding).Line().Type().Id(embedding).Struct(
			jen.Id("Class").Add(class),
			jen.Id("Variables").Index().String(),
			jen.Id("Values").Index().Any().Add(comment("a string or a float64 for each variable, until the next embedding"))),
		comment("%s is matched where %s may have missed embeddings, for want of nodes or of a value.", unproved, function).Line().
			Var().Id(unproved).Op("=").Add(g.spelled("patterns.ErrUnproved")),
		comment("%s streams the exact embeddings of the classes of %s, until yield returns false.", function, lang.Quote(v.Name)).Line().
			Func().Id(function).Params(contextParam(), jen.Id("in").Id("Input"), jen.Id("search").Id(options), jen.Id("yield").Func().Params(jen.Id(embedding)).Bool()).Error().Block(
			jen.Id("request").Op(":=").Add(typeOf[patterns.Request](g)).Values(asked("Distinct"), asked("Limit"), asked("Nodes")),
			jen.For(jen.List(jen.Id("_"), jen.Id("class")).Op(":=").Range().Id("search").Dot("Classes")).Block(
				jen.Id("request").Dot("Classes").Op("=").Append(jen.Id("request").Dot("Classes"), jen.Int().Call(jen.Id("class")).Op("-").Lit(1))),
			jen.Id("evaluate").Op(":=").Add(evaluate),
			jen.Return(jen.Add(network).Dot("Stream").Call(jen.Id("ctx"), jen.Id("evaluate"), jen.Id("request"), g.table(v.Name+" variables", step.Variables()), pass)),
		))
}
