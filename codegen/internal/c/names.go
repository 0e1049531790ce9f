package c

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fzr-lang/fzr/internal/plan"
)

// reserved matches what cannot name a field: the keywords of C and C++, and the macros without
// parameters of the usual headers, of gcc, and of Arduino and its chips.
var reserved = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(strings.Fields(`
		alignas alignof and and_eq asm auto bitand bitor bool break case catch char char(8|16|32)_t class co_await co_return co_yield
		compl concept const const_cast consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum
		explicit export extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr
		operator or or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof static
		static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename typeof
		typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq

		NAN INFINITY HUGE(_VAL[FL]?)? MAXFLOAT M_[A-Z0-9_]+[fl]? (FP|FLT|DBL|LDBL|MATH|SEEK|EXIT)_[A-Z0-9_]+
		(U?INT(_LEAST|_FAST|PTR|MAX)?[0-9]*|U?L?LONG|[USW]?CHAR|U?SHRT|SIZE|RAND|TMP|FOPEN|FILENAME|PATH)_(MIN|MAX)
		math_errhandling errno E(DOM|RANGE|OF) NULL BUFSIZ L_tmpnam L_ctermid P_tmpdir stdin stdout stderr complex imaginary noreturn
		DOMAIN SING OVERFLOW UNDERFLOW linux unix i386 AVR

		ARDUINO HIGH LOW INPUT(_PULLUP|_PULLDOWN)? OUTPUT (HALF_|TWO_)?PI DEG_TO_RAD RAD_TO_DEG EULER SERIAL DISPLAY [LM]SBFIRST CHANGE
		FALLING RISING DEFAULT INTERNAL EXTERNAL LED_BUILTIN DEC HEX OCT BIN PROGMEM F_CPU Serial B[01]+ SP[LH]? SREG ADC[0-9LHW]?
		(PORT|PIN|DDR)[A-L][0-7]? P[A-L][0-7] [XYZ][LH] AC[DIO] PRR PUD SE SPE TSM WDE RTC`), "|") + `)$`)
})

// ownWords are the generated functions' own names, and those of math.h that they call.
var ownWords = strings.Fields(`real in out state status frame work levels firing sum weight agreed admitted row found self x seen main
	expect failures records worst i step isnan isinf fabs fmod sqrt log log10 log1p exp round floor ceil trunc sin cos tan asin acos atan
	sinh cosh tanh asinh acosh atanh pow atan2 copysign`)

// A namer turns a model's words into distinct identifiers.
type namer struct{ uses map[string]int }

func newNamer(taken ...string) *namer {
	n := &namer{map[string]int{}}
	for _, name := range taken {
		n.uses[name] = 1
	}
	return n
}

func (n *namer) name(words string) string {
	name := identifier(words)
	// In single precision, the functions of math.h end in f.
	if stem, ok := strings.CutSuffix(name, "f"); reserved().MatchString(name) || ok && n.uses["real"] > 0 && slices.Contains(ownWords, stem) {
		name += "_"
	}
	base := strings.TrimSuffix(name, "_")
	for n.uses[name] > 0 {
		n.uses[base+" again"]++
		name = fmt.Sprint(base, "_", n.uses[base+" again"]+1)
	}
	n.uses[name]++
	return name
}

// all names some words. Those that C can spell as they are go first, and so keep their names.
func (n *namer) all(words []string) []string {
	names := make([]string, len(words))
	for _, exact := range []bool{true, false} {
		for i, word := range words {
			if exact == (identifier(word) == word && !reserved().MatchString(word)) {
				names[i] = n.name(word)
			}
		}
	}
	return names
}

// identifier joins words by _. A character beyond ASCII becomes u and its number.
func identifier(words string) string {
	const longest = 200
	var spelled strings.Builder
	for _, r := range words {
		switch {
		case r > '~':
			fmt.Fprintf(&spelled, "u%04X", r)
		case 'a' <= r && r <= 'z', 'A' <= r && r <= 'Z', '0' <= r && r <= '9', r == '_':
			spelled.WriteRune(r)
		default:
			spelled.WriteByte(' ')
		}
	}
	name := strings.Join(strings.Fields(spelled.String()), "_")
	if name == "" || name[0] == '_' || name[0] <= '9' || strings.HasPrefix(name, "fzr_") {
		name = "x" + name
	}
	return name[:min(len(name), longest)]
}

// headers are the standard ones, which a header of the same name would hide.
var headers = strings.Fields(`assert complex ctype errno features fenv float inttypes limits locale math signal stdarg stdbool stddef
	stdint stdio stdlib string strings time unistd arduino`)

// IsName reports whether a name can start those of a model's files, types and functions.
func IsName(name string) bool {
	return identifier(name) == name && name != "fzr" && !slices.Contains(headers, strings.ToLower(name))
}

// NameOf makes such a name of any.
func NameOf(words string) string {
	if name := identifier(words); IsName(name) {
		return name
	}
	return identifier("model " + words)
}

// A memory is a field of the state.
type memory struct {
	field string
	cells []plan.Memory
}

func (g *generator) nameAPI() {
	var own []string
	for suffix := range strings.FieldsSeq("input output state eval step OK NO_VALUE REFUSED NO_INPUT H OBSERVE TABLE FLOAT_ONLY tested_eval tested_step") {
		own = append(own, g.names.name(g.api(suffix)))
	}
	for _, variables := range [][]*plan.Variable{g.model.Inputs, g.model.Outputs} {
		var words []string
		for _, v := range variables {
			words = append(words, v.Name)
		}
		for i, name := range newNamer(own...).all(words) {
			v := variables[i]
			if g.fields[v] = name; v.Kind == plan.Category {
				var constants []string
				for _, element := range v.Elements {
					constants = append(constants, g.api(strings.TrimSuffix(name, "_")+"_"+strings.NewReplacer("+", " plus ", "-", " minus ").Replace(element)))
				}
				g.elements[v] = g.names.all(constants)
			}
		}
	}
	var words []string
	rest := g.model.Memories
	for _, entry := range g.model.Remembered().Format.Entries {
		words, g.memories, rest = append(words, entry.Name), append(g.memories, memory{cells: rest[:entry.Length]}), rest[entry.Length:]
	}
	for i, name := range newNamer(append(own, "has")...).all(words) {
		g.memories[i].field = name
	}
}

// local names a slot's variable, to read it.
func (g *generator) local(slot plan.Slot) string {
	g.mentioned[slot] = true
	return g.slotName(slot)
}

func (g *generator) slotName(slot plan.Slot) string {
	if g.slotNames[slot] == "" {
		words := g.model.Slots[slot]
		if words == "" {
			words = fmt.Sprint("t", slot)
		}
		g.slotNames[slot] = g.names.name(words)
	}
	return g.slotNames[slot]
}
