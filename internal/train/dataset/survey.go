package dataset

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel/clock"
)

// MaxClasses is the most values that a target's classes or an induced category may have.
const MaxClasses = 1000

// FewValues is the most different whole numbers that are taken for classes unasked.
const FewValues = 12

// Survey is a first look at a data file, from which a model is drafted.
type Survey struct {
	Rows    int
	Columns []*Column // in the file's order, without id and the target
	Target  *Column   // nil if none was named
	Objects Objects   // what the column "facts" holds
	HasID   bool
	Runs    int // of rows with one id; a row without one is a run
}

// Column is what the cells of one column hold.
type Column struct {
	Name        string
	Numbers     int      // cells
	Fractions   int      // numbers that are not whole
	Marks       int      // cells such as NA, which are gaps among numbers
	Texts       int      // all other cells that are not empty
	Lists       int      // texts in square brackets
	Values      []string // distinct cells in the order met, up to one more than MaxClasses
	Repeats     int      // cells that one of the Values came before
	Varies      bool     // within a run of one id
	seen        map[string]bool
	first, last float64 // number
	times       [3]int  // texts that are times, by clock.Order
	rises       int
	run         int
	inRun       string // its first cell there
}

// Add counts a cell that is not empty. Its number is NaN if it has none.
func (c *Column) Add(text string, number float64) {
	switch {
	case math.IsNaN(number) && IsGapMark(text):
		c.Marks++
	case math.IsNaN(number):
		for order := range c.times {
			if c.times[order] < c.Texts { // one was no time
				continue
			} else if _, err := (clock.Reading{Order: clock.Order(order)}).Parse(text); err == nil {
				c.times[order]++
			}
		}
		c.Texts++
		if strings.HasPrefix(text, "[") {
			c.Lists++
		}
	default:
		c.addNumber(number)
	}
	if c.seen[text] {
		c.Repeats++
	} else if len(c.Values) <= MaxClasses {
		if c.seen == nil {
			c.seen = map[string]bool{}
		}
		text = strings.Clone(text)
		c.Values, c.seen[text] = append(c.Values, text), true
	}
}

func (c *Column) addNumber(x float64) {
	if c.Numbers == 0 {
		c.first = x
	} else if x > c.last {
		c.rises++
	}
	if x != math.Floor(x) {
		c.Fractions++
	}
	c.Numbers, c.last = c.Numbers+1, x
}

// IsNumeric lets a few texts pass among many numbers, so that reading names them as slips.
func (c *Column) IsNumeric() bool {
	return c.Numbers > 0 && (c.Texts == 0 || c.Numbers > 4*c.Texts && (c.Fractions > 0 || len(c.Values) > FewValues))
}

// DateOrders lists the orders of day and month in which all of the cells are times.
func (c *Column) DateOrders() (orders []clock.Order) {
	for order, times := range c.times {
		if times == c.Texts && c.Texts > 0 && c.Numbers == 0 {
			orders = append(orders, clock.Order(order))
		}
	}
	return orders
}

// Rises reports that each of many numbers is above the one before.
func (c *Column) Rises() bool {
	const many = 20
	return c.Numbers >= many && c.rises == c.Numbers-1
}

// Counts reports whole numbers that rise, as serial numbers and clocks do.
func (c *Column) Counts() bool { return c.Rises() && c.Fractions == 0 }

// NumbersRows reports one that counts in ones, from 0 or 1.
func (c *Column) NumbersRows() bool {
	return c.Counts() && (c.first == 0 || c.first == 1) && c.last-c.first == float64(c.rises)
}

// Follow notes a cell that is not empty, and the run of rows that it stands in.
func (c *Column) Follow(text string, run int) {
	if c.run != run {
		c.run, c.inRun = run, text
	}
	c.Varies = c.Varies || text != c.inRun
}

// IsGapMark reports whether a cell says "no value" as statistics programs write it.
func IsGapMark(text string) bool {
	text = strings.TrimSpace(text)
	return len(text) <= 4 && slices.Contains([]string{"na", "n/a", "#n/a", "nan", "null", "?"}, strings.ToLower(text))
}

// IsWordMark reports a gap mark that is a word too, as NA is for North America. Among texts it is a label.
func IsWordMark(text string) bool {
	text = strings.TrimSpace(text)
	return IsGapMark(text) && text != "NaN" && !strings.ContainsAny(text, "/?")
}

// CompareLabels puts 2 before 10, and words in the order of a dictionary.
func CompareLabels(a, b string) int {
	x, _ := strconv.ParseFloat(a, 64) // a word counts as 0
	y, _ := strconv.ParseFloat(b, 64)
	return cmp.Or(cmp.Compare(x, y), cmp.Compare(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(a, b))
}

// InlierRange returns the ends of some sorted numbers without their outliers. Those are the
// few, one in a hundred at either end, that lie far beyond all the rest, as does a
// slip of the unit or a 9999 that stands for no reading.
func InlierRange(sorted []float64) (low, high float64) {
	const leastNumbers, oneIn, far = 20, 100, 5 // far is in widths of the rest
	last := len(sorted) - 1
	from := max(1, len(sorted)/oneIn)
	to := last - from
	if len(sorted) < leastNumbers || sorted[from] == sorted[to] {
		return sorted[0], sorted[last]
	}
	for {
		switch reach := far * (sorted[to] - sorted[from]); {
		case to < last && sorted[to+1]-sorted[to] <= reach:
			to++
		case from > 0 && sorted[from]-sorted[from-1] <= reach:
			from--
		default:
			return sorted[from], sorted[to]
		}
	}
}
