package bundle

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fzr-lang/fzr/internal/kernel"
)

// kernelSources reads each kernel once, for all the packages that a process generates.
type kernelSources struct {
	sync.Mutex
	files    *token.FileSet
	packages map[string]*kernelPackage
}

var sources = kernelSources{files: token.NewFileSet(), packages: map[string]*kernelPackage{}}

// A kernelPackage never changes once it is read.
type kernelPackage struct {
	*types.Package
	decls  []*declaration
	byName map[string][]*declaration // a type's entry includes its methods
}

// A declaration is a declaration as a generated package spells it.
type declaration struct {
	text     string
	needs    []string
	imports  []string
	variant  variant // zero if it is for all builds
	assembly string  // of a function without a body
}

// A variant is the kernels' files that only some builds use.
type variant struct{ suffix, constraint string }

func (s *kernelSources) kernel(importPath string) *kernelPackage {
	s.Lock()
	defer s.Unlock()
	_, _ = s.Import(importPath) // never fails
	return s.packages[importPath]
}

// Import resolves the names in a kernel. The standard library is left empty,
// since its names stay as they are and a user may have no Go source at hand.
func (s *kernelSources) Import(importPath string) (*types.Package, error) {
	if pkg := s.packages[importPath]; pkg != nil {
		return pkg.Package, nil
	}
	if !IsKernel(importPath) {
		pkg := types.NewPackage(importPath, path.Base(strings.TrimSuffix(importPath, "/v2")))
		pkg.MarkComplete()
		return pkg, nil
	}
	var files []*ast.File
	var texts []string
	names, _ := fs.Glob(kernel.Source, path.Base(importPath)+"/*.go")
	for _, name := range names {
		if !strings.HasSuffix(name, "_test.go") {
			text, _ := kernel.Source.ReadFile(name)
			file, _ := parser.ParseFile(s.files, name, text, parser.ParseComments|parser.SkipObjectResolution) // it has compiled
			files, texts = append(files, file), append(texts, string(text))
		}
	}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Importer: s, Error: func(error) {}}
	pkg := &kernelPackage{byName: map[string][]*declaration{}}
	pkg.Package, _ = config.Check(importPath, s.files, files, info)
	for i, file := range files {
		resolveAssertions(file, pkg.Package, info)
		name := s.files.File(file.Pos()).Name()
		assembly := assemblyOf(name)
		for _, decl := range file.Decls {
			if general, ok := decl.(*ast.GenDecl); !ok || general.Tok != token.IMPORT {
				body := ""
				if name := declaredName(decl); name != nil { // variants declare it again
					info.Defs[name], body = pkg.Scope().Lookup(name.Name), assembly[name.Name]
				}
				added := s.add(pkg, decl, texts[i], info)
				added.variant, added.assembly = variantOf(name, texts[i]), body
			}
		}
	}
	s.packages[importPath] = pkg
	return pkg.Package, nil
}

// declaredName is that of a function, or of the first variable in a declaration, or nil.
func declaredName(decl ast.Decl) *ast.Ident {
	if function, ok := decl.(*ast.FuncDecl); ok && function.Recv == nil {
		return function.Name
	}
	if general, ok := decl.(*ast.GenDecl); ok && general.Tok == token.VAR {
		return general.Specs[0].(*ast.ValueSpec).Names[0]
	}
	return nil
}

func variantOf(name, text string) variant {
	if line, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(line, "//go:build ") {
		return variant{strings.TrimSuffix(name[strings.LastIndex(name, "_"):], ".go"), strings.TrimSpace(line)}
	}
	return variant{}
}

// assemblyOf returns each function in the assembly that goes with a Go file,
// with bundled names, and with the macros that precede it.
func assemblyOf(name string) map[string]string {
	text, err := kernel.Source.ReadFile(strings.TrimSuffix(name, ".go") + ".s")
	if err != nil { // it has none
		return nil
	}
	_, body, _ := strings.Cut(strings.ReplaceAll(string(text), "\r\n", "\n"), "//go:build ")
	_, body, _ = strings.Cut(body, "\n")
	body = strings.TrimPrefix(body, "\n"+includeFlags)
	functions := map[string]string{}
	for function := range strings.SplitAfterSeq(body, "\tRET\n") {
		if before, after, ok := strings.Cut(function, "TEXT ·"); ok {
			symbol, rest, _ := strings.Cut(after, "(")
			functions[symbol] = before + "TEXT ·" + bundledName(path.Dir(name), symbol) + "(" + rest
		}
	}
	return functions
}

const includeFlags = "#include \"textflag.h\"\n"

// resolveAssertions resolves the T in x.(T) and in a field's atomic.Pointer[T], which the
// checker passes over where the rest comes from the standard library.
func resolveAssertions(file *ast.File, pkg *types.Package, info *types.Info) {
	resolve := func(e ast.Expr) {
		for part := range ast.Preorder(e) {
			if name, ok := part.(*ast.Ident); ok && info.Uses[name] == nil {
				info.Uses[name] = pkg.Scope().Lookup(name.Name)
			}
		}
	}
	for node := range ast.Preorder(file) {
		if assertion, ok := node.(*ast.TypeAssertExpr); ok && assertion.Type != nil {
			resolve(assertion.Type)
		} else if field, ok := node.(*ast.Field); ok {
			if generic, ok := field.Type.(*ast.IndexExpr); ok {
				resolve(generic.Index)
			}
		}
	}
}

// add rewrites one declaration with its bundled names.
func (s *kernelSources) add(to *kernelPackage, decl ast.Decl, source string, info *types.Info) *declaration {
	result := &declaration{}
	to.decls = append(to.decls, result)
	var text strings.Builder
	offset := func(at token.Pos) int { return s.files.Position(at).Offset }
	copied := offset(decl.Pos())
	replace := func(node ast.Node, name string) {
		text.WriteString(source[copied:offset(node.Pos())] + name)
		copied, result.needs = offset(node.End()), append(result.needs, name)
	}
	ast.Inspect(decl, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			qualifier, _ := node.X.(*ast.Ident)
			if pkg, ok := info.Uses[qualifier].(*types.PkgName); ok {
				if imported := pkg.Imported(); IsKernel(imported.Path()) {
					replace(node, bundledName(imported.Path(), node.Sel.Name))
				} else if pkg.Name() == imported.Name() {
					result.imports = append(result.imports, fmt.Sprintf("%q", imported.Path()))
				} else {
					result.imports = append(result.imports, fmt.Sprintf("%s %q", pkg.Name(), imported.Path()))
				}
				return false
			}
		case *ast.Ident:
			if name := nameInBundle(info.ObjectOf(node)); name != "" {
				replace(node, name)
				if defined := info.Defs[node]; defined != nil && defined.Parent() != nil {
					to.byName[name] = append(to.byName[name], result)
				}
			}
		}
		return true
	})
	result.text = text.String() + source[copied:offset(decl.End())]

	var doc *ast.CommentGroup
	switch decl := decl.(type) {
	case *ast.GenDecl:
		doc = decl.Doc
	case *ast.FuncDecl:
		if doc = decl.Doc; decl.Recv != nil { // the first name that a method needs is its type's
			to.byName[result.needs[0]] = append(to.byName[result.needs[0]], result)
		}
	}
	if doc != nil {
		about := source[offset(doc.Pos()):offset(decl.Pos())]
		if first, rest, ok := strings.Cut(strings.TrimPrefix(about, "// "), " "); ok && slices.Index(result.needs, bundledName(to.Path(), first)) == 0 {
			about = "// " + result.needs[0] + " " + rest // it starts with the name
		}
		result.text = about + result.text
	}
	return result
}

// nameInBundle renames what a kernel declares at its top level, and the fields
// that embed those types. It returns "" for anything else.
func nameInBundle(object types.Object) string {
	if field, ok := object.(*types.Var); ok && field.Embedded() {
		embedded := field.Type()
		if pointer, ok := embedded.(*types.Pointer); ok {
			embedded = pointer.Elem()
		}
		if named, ok := embedded.(*types.Named); ok {
			object = named.Obj()
		}
	}
	if object == nil || object.Pkg() == nil || object.Parent() != object.Pkg().Scope() {
		return ""
	}
	return bundledName(object.Pkg().Path(), object.Name())
}
