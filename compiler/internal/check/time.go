package check

import (
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // for a machine without zone files

	"github.com/fzr-lang/fzr/compiler/internal/tree"
	"github.com/fzr-lang/fzr/internal/kernel/clock"
	"github.com/fzr-lang/fzr/internal/kernel/value"
	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/internal/plan/op"
	"github.com/fzr-lang/fzr/lang"
)

// timeSetting applies zone or dates.
func (c *Checker) timeSetting(v *Variable, setting *lang.Setting) {
	switch name := setting.Name.Text; {
	case v.Time == nil || !v.Syntax.IsGiven():
		c.Faults.Errorf(setting.Name, "setting", "%s applies to an input that is declared : time", name)
	case name == "zone":
		v.Time.Zone = c.zone(setting.Value)
	case c.Choice(setting, setting.Value, "day_first", "month_first") == "day_first":
		v.Time.Order = clock.DayFirst
	default:
		v.Time.Order = clock.MonthFirst
	}
}

// zone reads the name of one, or an offset. It returns nil for UTC, and after a fault.
func (c *Checker) zone(e lang.Expr) *clock.Zone {
	const hint = `write a name such as "Europe/Paris" or "UTC", or an offset such as "+05:30"`
	name := tree.Spelling(e)
	if !isQuoted(e) {
		c.Faults.Errorf(e, "type", "a zone is a constant in double quotes").Hintf(hint)
		return nil
	}
	if east, ok := clock.Offset(name); ok {
		return &clock.Zone{Name: name, Offsets: []int32{int32(east)}}
	}
	if c.zones[name] == nil && name != "UTC" {
		location, err := time.LoadLocation(name)
		isMachines := slices.Contains([]string{"", "Local", "localtime", "posixrules"}, name) || strings.HasPrefix(name, "right/")
		if err != nil || isMachines {
			c.Faults.Errorf(e, "value", "there is no zone %.60q", name).Hintf(hint)
			return nil
		}
		c.zones[name] = clock.NewZone(name, location)
	}
	return c.zones[name]
}

// timeConstant reads a text as a time.
func (c *Checker) timeConstant(e lang.Expr, reading *clock.Reading) float64 {
	x, err := reading.Parse(tree.Spelling(e))
	if err != nil {
		c.Faults.Errorf(e, "value", "this %v", err)
	}
	return x
}

// timeOf returns how a time is read that an expression moves or chooses, or nil if it gives no time.
func (c *Checker) timeOf(e lang.Expr) *clock.Reading {
	switch e := lang.Unparen(e).(type) {
	case *lang.Name:
		if v := c.Variables[e.Text]; v != nil {
			return v.Time
		}
	case *lang.Binary:
		if e.Op != "+" && e.Op != "-" || isQuoted(e.X) || isQuoted(e.Y) {
			return nil
		}
		if x, y := c.timeOf(e.X), c.timeOf(e.Y); x != nil && c.readsNoTime(e.Y) {
			return x
		} else if y != nil && e.Op == "+" && c.readsNoTime(e.X) {
			return y
		}
	case *lang.Call:
		if name := e.Func.Text; name == "when" && len(e.Args) == 3 {
			return c.timeOfAll(e.Args[1:])
		} else if name == "min" || name == "max" || name == "previous" {
			return c.timeOfAll(e.Args)
		}
	}
	return nil
}

func (c *Checker) timeOfAll(list []lang.Expr) (reading *clock.Reading) {
	for _, e := range list {
		if reading = c.timeOf(e); reading == nil {
			return nil
		}
	}
	return reading
}

// readsNoTime tells a plain duration from what may be a time in seconds, as previous(at, 0) is.
func (c *Checker) readsNoTime(e lang.Expr) bool {
	none := true
	lang.Inspect(e, func(e lang.Expr) bool {
		switch e := e.(type) {
		case *lang.Name:
			v := c.Variables[e.Text]
			none = none && (v == nil || v.Syntax.IsGiven() && v.Time == nil)
		case *lang.Aggregate:
			none = false
		}
		return none
	})
	return none
}

// besideTime returns the scope of an operator's sides. Where one reads a time, a text in quotes is a time too.
func (c *Checker) besideTime(e *lang.Binary, in scope) scope {
	if !isQuoted(e.X) && !isQuoted(e.Y) {
		return in
	}
	lang.Inspect(e, func(e lang.Expr) bool {
		if name, ok := e.(*lang.Name); ok && in.times == nil {
			if v := c.Variables[name.Text]; v != nil && in.body.logicName(e) == "" {
				in.times = v.Time
			} else if in.body.holdsNumber(in.body.logicName(e)) && in.body.logicName(e) != "" {
				in.times = &clock.Reading{}
			}
		}
		_, isCall := e.(*lang.Call)
		return !isCall
	})
	return in
}

// refuseBareDate reports 2027-01-04 without its quotes, which would be 2022 seconds. It goes by the numbers
// and not by their spacing, which the formatter changes. A model without times may mean the arithmetic.
func (c *Checker) refuseBareDate(e *lang.Binary) bool {
	rest, ok := e.X.(*lang.Binary)
	if !ok || rest.Op != e.Op || e.Op != "-" && e.Op != "/" {
		return false
	}
	first := rest.X
	if before, ok := first.(*lang.Binary); ok && e.Op == "-" && before.Op == "-" {
		first = before.Y
	}
	within := func(e lang.Expr, low, high float64) bool {
		n, ok := e.(*lang.Number)
		return ok && low <= n.Value && n.Value <= high && strings.Trim(n.Text, "0123456789") == ""
	}
	isYear := func(e lang.Expr) bool { return within(e, 1900, 2199) }
	if !within(rest.Y, 1, 31) || !(isYear(first) && within(e.Y, 1, 31) || within(first, 1, 31) && isYear(e.Y)) || !c.hasTimes() {
		return false
	}
	c.Faults.Errorf(e, "value", "this looks like a date, but would be worked out as arithmetic").Hintf(`write a date in double quotes, as in "2027-01-04"`)
	return true
}

func (c *Checker) hasTimes() bool {
	return slices.ContainsFunc(c.Model.Variables, func(v *plan.Variable) bool { return v.Time != nil }) ||
		slices.ContainsFunc(c.Model.Relations, func(r *plan.Relation) bool {
			return slices.ContainsFunc(r.Columns, func(column plan.Column) bool { return column.IsTime })
		})
}

// calendar lowers hour(time, zone) and its like.
func (c *Checker) calendar(part op.Op, call *lang.Call, in scope) Operand {
	in.times = &clock.Reading{}
	if len(call.Args) > 1 {
		in.times.Zone = c.zone(call.Args[1])
	}
	at := c.number(call.Args[0], in)
	if zone := in.times.Zone; zone != nil {
		name := &lang.Name{Pos: call.Pos, Text: lang.Text(call.Args[0]) + " in " + zone.Name}
		at = c.operate(&plan.Operate{Op: op.Local, Prepared: zone}, name, in, at)
	}
	result := merged(plan.Apply(part, at.Expr), at)
	result.risky = !c.isInputTime(call.Args[0], in)
	return result
}

// isInputTime reports an input that is a time. That lies within the calendar, and so needs no more checks.
func (c *Checker) isInputTime(e lang.Expr, in scope) bool {
	name, ok := lang.Unparen(e).(*lang.Name)
	if !ok || in.body.logicName(e) != "" || in.owner != nil {
		return false
	}
	v := c.Variables[name.Text]
	return v != nil && v.Time != nil && v.Syntax.Role == lang.Input && v.Default == nil
}

// isLapse reports the difference of two such times, which is finite.
func (c *Checker) isLapse(e lang.Expr, in scope) bool {
	difference, ok := lang.Unparen(e).(*lang.Binary)
	return ok && difference.Op == "-" && c.isInputTime(difference.X, in) && c.isInputTime(difference.Y, in)
}

// checkTime refuses a time that has no spelling.
func (c *Checker) checkTime(v *Variable) {
	c.Emit(&plan.Check{
		Fails: plan.Apply(op.Add, plan.Apply(op.AtMost, v.Given, plan.Const(clock.Earliest)), plan.Apply(op.Greater, v.Given, plan.Const(clock.Latest))),
		Fault: value.Fault{Variable: lang.Quote(v.Name), Cause: "lies outside the years 1 to 9999"},
	})
}
