// Package bundle copies into a generated Go package those declarations of the kernels
// that it reaches. They become private: fuzzy.Min turns into fuzzyMin.
package bundle

import (
	"fmt"
	"go/format"
	"go/types"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/internal/kernel"
)

// File is one file of a generated package.
type File struct {
	Name    string
	Content []byte
}

// PublicNames are the public names of the explain kernel's types. The parts have
// long ones, since a model may well have a variable called reason.
var PublicNames = map[string]string{
	"Explanation": "Explanation", "Finding": "ExplanationFinding", "Reason": "ExplanationReason",
	"Proof": "ExplanationProof", "Centre": "ExplanationCentre",
}

// OptionalNames are the declarations of the record kernel that keep their names.
var OptionalNames = []string{"Optional", "Some", "SomeList"}

// Bundle is the declarations that one package needs.
type Bundle struct {
	loaded          []*kernelPackage // each after those that it imports
	wanted, written map[*declaration]bool
	assembly        bool
}

// New returns an empty bundle. Without assembly, it takes each function's twin in Go.
func New(assembly bool) *Bundle {
	return &Bundle{wanted: map[*declaration]bool{}, written: map[*declaration]bool{}, assembly: assembly}
}

func (b *Bundle) load(importPath string) *kernelPackage {
	pkg := sources.kernel(importPath)
	if !slices.Contains(b.loaded, pkg) {
		for _, imported := range pkg.Imports() {
			if IsKernel(imported.Path()) {
				b.load(imported.Path())
			}
		}
		b.loaded = append(b.loaded, pkg)
	}
	return pkg
}

// IsKernel reports whether a package is one that can be bundled.
func IsKernel(importPath string) bool { return strings.HasPrefix(importPath, kernel.Path+"/") }

func bundledName(importPath, name string) string {
	if public := PublicNames[name]; public != "" && path.Base(importPath) == "explain" {
		return public
	}
	if path.Base(importPath) == "record" && slices.Contains(OptionalNames, name) {
		return name
	}
	return path.Base(importPath) + strings.ToUpper(name[:1]) + name[1:]
}

// Use returns the generated package's name for a kernel's declaration.
func (b *Bundle) Use(importPath, name string) string {
	b.load(importPath)
	b.want(bundledName(importPath, name))
	return bundledName(importPath, name)
}

// Constant names a value of one of a kernel's enumerations, or returns "".
func (b *Bundle) Constant(v reflect.Value) string {
	importPath := v.Type().PkgPath()
	if !IsKernel(importPath) {
		return ""
	}
	pkg := b.load(importPath)
	for _, name := range pkg.Scope().Names() {
		c, ok := pkg.Scope().Lookup(name).(*types.Const)
		if ok && c.Type().String() == importPath+"."+v.Type().Name() && c.Val().String() == fmt.Sprint(v.Interface()) {
			return b.Use(importPath, name)
		}
	}
	return ""
}

func (b *Bundle) want(name string) {
	for _, pkg := range b.loaded {
		for _, decl := range pkg.byName[name] {
			if !b.wanted[decl] && (b.assembly || decl.variant.suffix != "_amd64") {
				b.wanted[decl] = true
				for _, need := range decl.needs {
					b.want(need)
				}
			}
		}
	}
}

// Files returns what has been used and is in no earlier files. Their names start with the stem.
func (b *Bundle) Files(stem, marker, pkg string) (files []File, err error) {
	variants, decls := []variant{{}}, map[variant][]*declaration{}
	for _, pkg := range b.loaded {
		for _, decl := range pkg.decls {
			if !b.wanted[decl] || b.written[decl] {
				continue
			}
			v := decl.variant
			if !b.assembly && v.suffix == "_other" { // the twin serves all builds
				v = variant{}
			}
			if !slices.Contains(variants, v) {
				variants = append(variants, v)
			}
			b.written[decl], decls[v] = true, append(decls[v], decl)
		}
	}
	for _, v := range variants {
		name, head := stem+v.suffix, marker+"\n\n"
		if v.constraint != "" {
			head += v.constraint + "\n\n"
		}
		text, err := joinGo(decls[v], head+"package "+pkg+"\n")
		if err != nil {
			return nil, err
		}
		files = append(files, File{name + ".go", text})
		if assembly := joinAssembly(decls[v]); assembly != "" {
			files = append(files, File{name + ".s", []byte(head + includeFlags + assembly)})
		}
	}
	return files, nil
}

func joinAssembly(decls []*declaration) string {
	var text strings.Builder
	for _, decl := range decls {
		text.WriteString(decl.assembly)
	}
	return text.String()
}

func joinGo(decls []*declaration, head string) ([]byte, error) {
	var body strings.Builder
	imports := map[string]bool{}
	for _, decl := range decls {
		body.WriteString("\n" + decl.text + "\n")
		for _, spec := range decl.imports {
			imports[spec] = true
		}
	}
	if len(imports) > 0 {
		head += "\nimport (\n" + strings.Join(slices.Sorted(maps.Keys(imports)), "\n") + "\n)\n"
	}
	return format.Source([]byte(head + body.String()))
}
