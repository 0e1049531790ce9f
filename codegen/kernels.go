package codegen

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/fzr-lang/fzr/runtime/kernel"
)

// kernels copies into the generated package those declarations of the kernels
// that it reaches. They become private: fuzzy.Min turns into fuzzyMin.
type kernels struct {
	files    *token.FileSet
	packages map[string]*types.Package
	decls    []*kernelDecl
	byName   map[string][]*kernelDecl // a type's entry includes its methods
}

type kernelDecl struct {
	text     string
	needs    []string
	imports  []string
	wanted   bool
	written  bool    // in an earlier bundle
	variant  variant // zero if it is for all builds
	assembly string  // of a function without a body
}

// A variant is the kernels' files that only some builds use.
type variant struct{ suffix, constraint string }

func loadKernels() *kernels {
	return &kernels{files: token.NewFileSet(), packages: map[string]*types.Package{}, byName: map[string][]*kernelDecl{}}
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
	_, _ = k.Import(importPath) // never fails
	k.want(bundledName(importPath, name))
	return bundledName(importPath, name)
}

// constant names a value of one of a kernel's enumerations, or returns "".
func (k *kernels) constant(v reflect.Value) string {
	importPath := v.Type().PkgPath()
	if !isKernel(importPath) {
		return ""
	}
	pkg, _ := k.Import(importPath)
	for _, name := range pkg.Scope().Names() {
		c, ok := pkg.Scope().Lookup(name).(*types.Const)
		if ok && c.Type().String() == importPath+"."+v.Type().Name() && c.Val().String() == fmt.Sprint(v.Interface()) {
			return k.use(importPath, name)
		}
	}
	return ""
}

func (k *kernels) want(name string) {
	for _, decl := range k.byName[name] {
		if !decl.wanted {
			decl.wanted = true
			for _, need := range decl.needs {
				k.want(need)
			}
		}
	}
}

// Import resolves the names in a kernel. The standard library is left empty,
// since its names stay as they are and a user may have no Go source at hand.
func (k *kernels) Import(importPath string) (*types.Package, error) {
	if pkg := k.packages[importPath]; pkg != nil {
		return pkg, nil
	}
	if !isKernel(importPath) {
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
			file, _ := parser.ParseFile(k.files, name, text, parser.ParseComments|parser.SkipObjectResolution) // it has compiled
			files, texts = append(files, file), append(texts, string(text))
		}
	}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	config := types.Config{Importer: k, Error: func(error) {}}
	k.packages[importPath], _ = config.Check(importPath, k.files, files, info)
	for i, file := range files {
		resolveAssertions(file, k.packages[importPath], info)
		name := k.files.File(file.Pos()).Name()
		assembly := assemblyOf(name)
		for _, decl := range file.Decls {
			if general, ok := decl.(*ast.GenDecl); !ok || general.Tok != token.IMPORT {
				body := ""
				if name := declaredName(decl); name != nil { // variants declare it again
					info.Defs[name], body = k.packages[importPath].Scope().Lookup(name.Name), assembly[name.Name]
				}
				added := k.add(decl, texts[i], info)
				added.variant, added.assembly = variantOf(name, texts[i]), body
			}
		}
	}
	return k.packages[importPath], nil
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

// resolveAssertions resolves the T in x.(T), which the checker passes over where
// x comes from the standard library.
func resolveAssertions(file *ast.File, pkg *types.Package, info *types.Info) {
	for node := range ast.Preorder(file) {
		if assertion, ok := node.(*ast.TypeAssertExpr); ok && assertion.Type != nil {
			for part := range ast.Preorder(assertion.Type) {
				if name, ok := part.(*ast.Ident); ok && info.Uses[name] == nil {
					info.Uses[name] = pkg.Scope().Lookup(name.Name)
				}
			}
		}
	}
}

// add rewrites one declaration with its bundled names.
func (k *kernels) add(decl ast.Decl, source string, info *types.Info) *kernelDecl {
	result := &kernelDecl{}
	k.decls = append(k.decls, result)
	var text strings.Builder
	offset := func(at token.Pos) int { return k.files.Position(at).Offset }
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
				if imported := pkg.Imported(); isKernel(imported.Path()) {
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
					k.byName[name] = append(k.byName[name], result)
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
			k.byName[result.needs[0]] = append(k.byName[result.needs[0]], result)
		}
	}
	if doc != nil {
		result.text = source[offset(doc.Pos()):offset(decl.Pos())] + result.text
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

// bundle returns the files that hold what is wanted, and is in no earlier bundle.
func (k *kernels) bundle(stem, marker, pkg string) (files []File, err error) {
	variants, decls := []variant{{}}, map[variant][]*kernelDecl{}
	for _, decl := range k.decls {
		if !decl.wanted || decl.written {
			continue
		}
		if !slices.Contains(variants, decl.variant) {
			variants = append(variants, decl.variant)
		}
		decl.written, decls[decl.variant] = true, append(decls[decl.variant], decl)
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
