package codegen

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

// kernels copies into the generated package those declarations of the kernels
// that it reaches. They become private: fuzzy.Min turns into fuzzyMin.
type kernels struct {
	loaded          []*kernelPackage // each after those that it imports
	wanted, written map[*kernelDecl]bool
	pureGo          bool // take the Go twin of all assembly
}

func newKernels() *kernels {
	return &kernels{wanted: map[*kernelDecl]bool{}, written: map[*kernelDecl]bool{}}
}

func (k *kernels) load(importPath string) *kernelPackage {
	pkg := sources.kernel(importPath)
	if !slices.Contains(k.loaded, pkg) {
		for _, imported := range pkg.Imports() {
			if isKernel(imported.Path()) {
				k.load(imported.Path())
			}
		}
		k.loaded = append(k.loaded, pkg)
	}
	return pkg
}

func isKernel(importPath string) bool { return strings.HasPrefix(importPath, kernel.Path+"/") }

func bundledName(importPath, name string) string {
	if public := explainNames[name]; public != "" && path.Base(importPath) == "explain" {
		return public
	}
	return path.Base(importPath) + strings.ToUpper(name[:1]) + name[1:]
}

// use returns the generated package's name for a kernel's declaration.
func (k *kernels) use(importPath, name string) string {
	k.load(importPath)
	k.want(bundledName(importPath, name))
	return bundledName(importPath, name)
}

// constant names a value of one of a kernel's enumerations, or returns "".
func (k *kernels) constant(v reflect.Value) string {
	importPath := v.Type().PkgPath()
	if !isKernel(importPath) {
		return ""
	}
	pkg := k.load(importPath)
	for _, name := range pkg.Scope().Names() {
		c, ok := pkg.Scope().Lookup(name).(*types.Const)
		if ok && c.Type().String() == importPath+"."+v.Type().Name() && c.Val().String() == fmt.Sprint(v.Interface()) {
			return k.use(importPath, name)
		}
	}
	return ""
}

func (k *kernels) want(name string) {
	for _, pkg := range k.loaded {
		for _, decl := range pkg.byName[name] {
			if !k.wanted[decl] && (!k.pureGo || decl.variant.suffix != "_amd64") {
				k.wanted[decl] = true
				for _, need := range decl.needs {
					k.want(need)
				}
			}
		}
	}
}

// bundle returns the files that hold what is wanted, and is in no earlier bundle.
func (k *kernels) bundle(stem, marker, pkg string) (files []File, err error) {
	variants, decls := []variant{{}}, map[variant][]*kernelDecl{}
	for _, pkg := range k.loaded {
		for _, decl := range pkg.decls {
			if !k.wanted[decl] || k.written[decl] {
				continue
			}
			v := decl.variant
			if k.pureGo {
				v = variant{}
			}
			if !slices.Contains(variants, v) {
				variants = append(variants, v)
			}
			k.written[decl], decls[v] = true, append(decls[v], decl)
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

func joinAssembly(decls []*kernelDecl) string {
	var text strings.Builder
	for _, decl := range decls {
		text.WriteString(decl.assembly)
	}
	return text.String()
}

func joinGo(decls []*kernelDecl, head string) ([]byte, error) {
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
