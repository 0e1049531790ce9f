package check

import (
	"fmt"
	"math"

	"github.com/fzr-lang/fzr/internal/plan"
	"github.com/fzr-lang/fzr/lang"
)

const longestDelay = 1000

// delay lowers delay(x, steps, first) to a row of memories, each of which takes the one after it.
func (c *Checker) delay(call *lang.Call, in scope) Operand {
	if in.body != nil || in.owner != nil {
		c.Faults.Errorf(call, "type", "delay cannot stand in a clause or a term").Hintf("name it with var, and read that here")
		return faulty
	}
	in = c.topScope().exactly()
	x, first := c.finiteNumber(call.Args[0], in), c.number(call.Args[2], in)
	count, isConstant := c.number(call.Args[1], in).Expr.(plan.Const)
	steps := math.Round(float64(count))
	if !isConstant || !(steps >= 0 && steps <= longestDelay) {
		c.Faults.Errorf(call.Args[1], "value", "a delay is a constant from 0 to %d steps", longestDelay)
		return faulty
	} else if steps == 0 {
		return x
	}
	name := fmt.Sprintf("delay(%s, %v)", lang.Text(call.Args[0]), steps)
	oldest, known := c.windows[name]
	if !known {
		slot := plan.Slot(len(c.Model.Slots))
		for ago := int(steps); ago > 0; ago-- {
			held := fmt.Sprintf("%s ago %d", name, ago)
			c.Model.RememberNext(held, c.Slot(held))
		}
		c.Emit(&plan.Assign{To: c.Slot(name + " now"), Value: x.Expr})
		oldest = Operand{Expr: slot}
		c.windows[name] = oldest
	}
	first.Expr, first.isDegree, first.Ring = otherwise(oldest.Expr, first.Expr), false, max(first.Ring, x.Ring)
	return first
}
