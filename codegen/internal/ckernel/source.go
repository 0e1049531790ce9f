package ckernel

import (
	_ "embed" // for the native declarations
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel"
)

// source is the kernels, read once and never changed.
type source struct {
	files    *token.FileSet
	info     *types.Info
	packages map[string]*types.Package
	objects  map[string]types.Object // by their names in C
	decls    map[types.Object]ast.Node
	natives  map[string]string
}

//go:embed native/kernel.c
var nativeText string

// libm has the functions of package math that math.h has too.
var libm = func() map[string]string {
	names := map[string]string{"Abs": "fabs", "Mod": "fmod"}
	for name := range strings.FieldsSeq(`Sqrt Log Log10 Log1p Exp Round Floor Ceil Trunc Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh
		Asinh Acosh Atanh Pow Atan2 Copysign`) {
		names[name] = strings.ToLower(name)
	}
	return names
}()

// standard declares what the kernels use of the standard library, since a user may have no Go source at hand.
var standard = map[string]string{
	"math": `const (Pi = 3.14159265358979323846; Phi = 1.61803398874989484820; MaxFloat64 = 0x1.fffffffffffffp1023; SmallestNonzeroFloat64 = 0x1p-1074)
		func NaN() float64; func Inf(int) float64; func IsNaN(float64) bool; func IsInf(float64, int) bool; func Pow10(int) float64`,
	"math/bits": `func TrailingZeros64(uint64) int`,
	"sort":      `func SearchFloat64s([]float64, float64) int`,
	"cmp":       `func Compare(a, b float64) int`,
	"slices": `func Grow[E any](s []E, n int) []E { return s }; func DeleteFunc[E any](s []E, f func(E) bool) []E { return s }
		func SortStableFunc[E any](s []E, f func(a, b E) int) {}`,
}

var sources = sync.OnceValue(func() *source {
	s := &source{
		files: token.NewFileSet(), packages: map[string]*types.Package{},
		objects: map[string]types.Object{}, decls: map[types.Object]ast.Node{}, natives: map[string]string{},
		info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		},
	}
	_, _ = s.Import(kernel.Path + "/fuzzy") // never fails
	declares := regexp.MustCompile(`(?m)^(?:static [^(]*|\} )(` + prefix + `\w+)[(;]`)
	for text := range strings.SplitSeq(strings.ReplaceAll(nativeText, "\r\n", "\n"), "\n\n") {
		if name := declares.FindStringSubmatch(text); name != nil {
			s.natives[name[1]] = strings.TrimSpace(text)
		}
	}
	return s
})

// Import checks a package. What it takes from the rest of the standard library stays without a type.
func (s *source) Import(importPath string) (*types.Package, error) {
	if pkg := s.packages[importPath]; pkg != nil {
		return pkg, nil
	}
	var files []*ast.File
	read := func(name string, text any) {
		file, _ := parser.ParseFile(s.files, name, text, parser.ParseComments|parser.SkipObjectResolution) // it has compiled
		files = append(files, file)
	}
	if folder, isKernel := strings.CutPrefix(importPath, kernel.Path+"/"); isKernel {
		names, _ := fs.Glob(kernel.Source, folder+"/*.go")
		for _, name := range names {
			if text, _ := kernel.Source.ReadFile(name); !strings.HasSuffix(name, "_test.go") && !strings.HasSuffix(name, "_amd64.go") {
				read(name, text)
			}
		}
	} else {
		text := "package " + path.Base(importPath) + "\n" + standard[importPath]
		for name := range libm {
			if importPath == "math" {
				text += "\nfunc " + name + "(...float64) float64"
			}
		}
		read(importPath, text)
	}
	config := types.Config{Importer: s, Error: func(error) {}}
	s.packages[importPath], _ = config.Check(importPath, s.files, files, s.info)
	for _, file := range files {
		ast.Inspect(file, s.index)
	}
	return s.packages[importPath], nil
}

// index notes the declarations at the top of a file.
func (s *source) index(node ast.Node) bool {
	var names []*ast.Ident
	switch node := node.(type) {
	case *ast.FuncDecl:
		names = append(names, node.Name)
	case *ast.TypeSpec:
		names = append(names, node.Name)
	case *ast.ValueSpec:
		names = node.Names
	}
	for _, name := range names {
		object := s.info.Defs[name]
		if _, isConst := object.(*types.Const); isConst && object.Pkg().Path() == "math" && singleConstants[name.Name] == nil {
			continue // it is written as its value
		} else if makesFault(object.Type()) {
			continue
		} else if other := s.objects[nameOf(object)]; other != nil {
			panic(fmt.Sprintf("codegen: %v and %v have one name in C", object, other))
		}
		s.objects[nameOf(object)], s.decls[object] = object, node
	}
	return names == nil
}

// makesFault reports whether a function only puts a variable's name into an error.
func makesFault(t types.Type) bool { return t.String() == "func(variable string) error" }

// nameOf is the name in C of a declaration at the top of a package.
func nameOf(object types.Object) string {
	if function, ok := object.(*types.Func); ok && function.Signature().Recv() != nil {
		return word(pointee(function.Signature().Recv().Type()), prefix) + "_" + object.Name()
	}
	return prefix + object.Name()
}

// unnamed finds a type that Go has no name for by the one that it has in C.
func (s *source) unnamed(name string) types.Type {
	for _, of := range s.info.Types {
		switch of.Type.(type) {
		case *types.Slice, *types.Tuple, *types.Signature:
			if word(of.Type, prefix) == name {
				return of.Type
			}
		}
	}
	panic("codegen: no C for " + name)
}
