package repl

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/compiler"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
	"github.com/fzr-lang/fzr/runtime"
)

// subject names the output that an expression is compiled as.
const subject = "this expression"

// evaluate shows the value of each expression, for the current record.
func (s *Session) evaluate(list []lang.Expr) error {
	for _, e := range list {
		var extra []lang.Statement
		name, isName := e.(*lang.Name)
		if isName && s.model.Named[name.Text] == nil && !slices.Contains([]string{"pi", "true", "false"}, name.Text) && s.model.Relation(name.Text) == nil {
			return lang.Diagnostics{lang.Errorf(name, "undefined", "there is no variable or command %s", lang.Quote(name.Text)).
				Suggest(name.Text, slices.Concat(names(s.model.Variables), commandNames()))}
		}
		if !isName || s.model.Named[name.Text] == nil {
			name = &lang.Name{Pos: e.Position(), Text: subject}
			extra = append(extra, &lang.Variable{Notes: lang.Notes{Linked: true}, Role: lang.Output, Names: []*lang.Name{name}, Value: e})
		}
		t, err := s.runPartly(extra...)
		if err != nil {
			return err
		}
		v := t.Model.Named[name.Text]
		inputs, relations := neededBy(v, t.Model, s.lacking(), t.unsupplied)
		if err := cmp.Or(stillToSet(inputs), unsupplied(relations)); err != nil {
			return err
		}
		switch {
		case extra == nil:
			s.say("%s", t.Describe(v))
		case math.IsNaN(t.Cells(v)[0]):
			s.say("no value")
		default:
			s.say("%s", strings.TrimPrefix(t.Describe(v), lang.Quote(subject)+" = "))
		}
	}
	return nil
}

// runPartly runs the model with some more statements, and with the inputs that are
// not yet set taken as absent.
func (s *Session) runPartly(extra ...lang.Statement) (trial, error) {
	if len(extra)+len(s.lacking()) == 0 {
		return s.run(s.program)
	}
	statements := slices.Concat(s.file.Statements, extra)
	for i, statement := range statements {
		if declaration, ok := statement.(*lang.Variable); ok && declaration.Role == lang.Input {
			optional := *declaration
			optional.Optional, statements[i] = true, &optional
		}
	}
	model, err := compileDraft(s.file.Source, statements)
	if err != nil {
		return trial{}, err
	}
	return s.run(runtime.NewProgram(model))
}

func (s *Session) run(program *runtime.Program) (trial, error) {
	t, err := s.prepare(program)
	if err == nil {
		err = t.run()
	}
	return t, err
}

// neededBy keeps those inputs and relations that a variable's value depends on. Without
// one of them it would be a guess, since `or` makes do with its known side.
func neededBy(v *plan.Variable, model *plan.Model, inputs []*plan.Variable, given []*plan.Relation) ([]*plan.Variable, []*plan.Relation) {
	needed := make([]bool, len(model.Slots))
	need := func(slot plan.Slot) { needed[slot] = true }
	relations := make([]bool, len(model.Relations))
	for i := range plan.Slot(v.Cells()) {
		need(v.Value + i)
	}
	for _, r := range v.Relations {
		relations[r.Number] = true
	}
	for _, step := range slices.Backward(slices.Concat(model.Steps, model.Details)) {
		matters := false
		switch step := step.(type) {
		case *plan.Assign:
			matters = needed[step.To]
		case *plan.Admit:
			matters = needed[step.To]
		case *plan.Ask:
			matters = needed[step.Aggregate.To]
		case interface{ Writes(func(plan.Slot)) }:
			step.Writes(func(slot plan.Slot) { matters = matters || needed[slot] })
		}
		if step, ok := step.(plan.FactStep); ok {
			matters = matters || slices.ContainsFunc(step.FactTask().Derives, func(r int) bool { return relations[r] })
			for _, r := range step.FactTask().Reads {
				relations[r] = relations[r] || matters
			}
		}
		if matters {
			step.Reads(need)
		}
	}
	inputs = slices.DeleteFunc(inputs, func(input *plan.Variable) bool {
		return !slices.Contains(needed[model.Named[input.Name].Given:][:input.Cells()], true)
	})
	return inputs, slices.DeleteFunc(given, func(r *plan.Relation) bool { return !relations[r.Stored.Number] })
}

// How many answers are listed, and how many are proved.
const mostListed, mostProved = 100, 10

// isQuestion reports whether some atom in a list has a logic variable to be found.
func (s *Session) isQuestion(list []lang.Expr) bool {
	return slices.ContainsFunc(list, func(e lang.Expr) bool {
		return slices.ContainsFunc(lang.Operands(e, "and"), func(literal lang.Expr) bool {
			name, args := lang.Atom(literal)
			if name == nil || s.model.Relation(name.Text) == nil {
				return false
			}
			return slices.ContainsFunc(args, s.isUnknown) || len(args) == 0 && s.model.Relation(name.Text).IsQuery
		})
	})
}

func (s *Session) isUnknown(arg lang.Expr) bool {
	return isLogicVariable(arg) && lang.Text(arg) != "_" && !s.isInput(lang.Text(arg))
}

func (s *Session) planQuery(literals []lang.Expr, forProofs bool) (*plan.Query, trial, error) {
	query, err := compiler.Query(s.model.File, literals, forProofs)
	if err != nil {
		return nil, trial{}, err
	}
	t, err := s.prepareAll(runtime.NewProgram(query.Model))
	return query, t, err
}

func (s *Session) query(literals []lang.Expr) error {
	query, t, err := s.planQuery(literals, false)
	if err == nil {
		err = t.Run(t.state)
	}
	if err != nil {
		return err
	}
	answers, listed := t.Relation(query.Answers), 0
	for fact := range t.Facts(query.Answers) {
		if listed++; listed > mostListed {
			s.say("and %d more; fzr query lists all", answers.Len()-mostListed)
			break
		}
		var values []string
		for i, name := range query.Names {
			values = append(values, name+" = "+plan.Constant(fact.Relation.Columns[i].Shown(fact.Args[i])))
		}
		switch line := strings.Join(values, ", "); {
		case line == "":
			s.say("%.6g", fact.Degree)
		case fact.Degree < 1:
			s.say("%s with %.6g", line, fact.Degree)
		default:
			s.say("%s", line)
		}
	}
	incomplete := t.Incomplete("the answers", query.Answers)
	if listed == 0 && incomplete == nil {
		s.say("no answers")
	}
	return incomplete
}

func (s *Session) prove(question string) error {
	literals, err := parseList(strings.TrimSuffix(question, "."))
	if err != nil {
		return err
	}
	query, t, err := s.planQuery(literals, true)
	if err != nil {
		return err
	}
	proofs, err := t.Prove(query, t.state, mostProved)
	if err != nil {
		return err
	}
	for _, proof := range proofs {
		fmt.Fprint(s.out, proof)
	}
	if more := t.Relation(query.Answers).Len() - mostProved; more > 0 {
		s.say("and %d more", more)
	}
	return nil
}

// absentFact returns a fact of degree 0, which defines a relation and adds nothing to it.
func absentFact(signature *lang.Signature) lang.Statement {
	head := &lang.Call{Func: signature.Name}
	for range signature.Columns {
		head.Args = append(head.Args, &lang.Number{})
	}
	return &lang.Clause{Heads: []lang.Expr{head}, Tail: lang.Tail{Weight: &lang.Number{}}}
}
