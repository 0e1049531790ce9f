package ckernel

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A function is one that is being translated. Its locals all have different names, so scopes do not matter.
type function struct {
	*Kernel
	*source
	name      string
	signature *types.Signature
	locals    map[types.Object]string
	taken     map[string]bool
	closures  int
}

func (k *Kernel) newFunction(name string) *function {
	taken := map[string]bool{"real": true, "self": true, "and": true, "free": true, "near": true, "far": true, "signed": true, "_": true, "": true}
	for _, name := range libm {
		taken[name] = true
	}
	return &function{Kernel: k, source: sources(), name: name, locals: map[types.Object]string{}, taken: taken}
}

func (f *function) refuse(node ast.Node) string {
	panic(fmt.Sprintf("codegen: no C for the %T at %s", node, f.files.Position(node.Pos())))
}

func (f *function) fresh(base string) string {
	if base == "_" || base == "" {
		base = "unused"
	}
	name := base
	for i := 2; f.taken[name]; i++ {
		name = fmt.Sprint(base, "_", i)
	}
	f.taken[name] = true
	return name
}

func (f *function) local(v *types.Var) string {
	if f.locals[v] == "" {
		f.locals[v] = f.fresh(v.Name())
	}
	return f.locals[v]
}

func (f *function) variable(v *types.Var, value string) string {
	return declare(f.typeName(v.Type()), f.local(v)) + " = " + value + ";"
}

func (f *function) declared(decl *ast.FuncDecl) string {
	f.signature = f.info.Defs[decl.Name].Type().(*types.Signature)
	receiver, about := "", ""
	if v := f.signature.Recv(); v != nil {
		receiver = declare(f.typeName(v.Type()), f.local(v))
	}
	if decl.Body == nil {
		f.refuse(decl)
	}
	for line := range strings.Lines(decl.Doc.Text()) {
		about += "// " + line
	}
	return about + f.define(receiver, nil, decl.Body)
}

var identifier = regexp.MustCompile(`[.>]?\w+`)

func mentions(code, name string) bool {
	return slices.Contains(identifier.FindAllString(code, -1), name)
}

// define writes the function, with some statements before its body.
func (f *function) define(first string, code []string, body *ast.BlockStmt) string {
	head := f.head(f.name, f.signature, first, f.local)
	code = append(code, f.statements(body.List)...)
	for result := range f.signature.Results().Variables() {
		if f.locals[result] != "" {
			code = slices.Insert(code, 0, f.variable(result, zero(result.Type())))
		}
	}
	params := slices.Collect(f.signature.Params().Variables())
	if f.signature.Recv() != nil {
		params = append(params, f.signature.Recv())
	}
	for _, param := range params {
		if !mentions(strings.Join(code, " "), f.local(param)) {
			code = slices.Insert(code, 0, "(void)"+f.local(param)+";")
		}
	}
	return Block("static inline "+head, code...)
}

func (f *function) statements(list []ast.Stmt) (code []string) {
	for _, s := range list {
		code = append(code, f.statement(s)...)
	}
	return code
}

func (f *function) statement(s ast.Stmt) []string {
	switch s := s.(type) {
	case nil:
		return nil
	case *ast.BlockStmt:
		return f.statements(s.List)
	case *ast.AssignStmt:
		return f.assign(s)
	case *ast.DeclStmt:
		return f.declaration(s.Decl.(*ast.GenDecl))
	case *ast.IncDecStmt:
		return []string{f.expr(s.X) + s.Tok.String() + ";"}
	case *ast.ExprStmt:
		if list := argumentOf("clear", s.X); list != nil {
			return []string{fmt.Sprintf("for (int %s = 0; %[1]s < %slen; %[1]s++) %[2]sat[%[1]s] = 0;", f.fresh("i"), f.into(list))}
		}
		return []string{f.expr(s.X) + ";"}
	case *ast.ReturnStmt:
		return []string{f.leave(s)}
	case *ast.BranchStmt:
		if s.Label == nil && (s.Tok == token.BREAK || s.Tok == token.CONTINUE) {
			return []string{s.Tok.String() + ";"}
		}
	case *ast.IfStmt:
		return f.choose(s)
	case *ast.SwitchStmt:
		return f.cases(s)
	case *ast.ForStmt:
		return f.loop(s)
	case *ast.RangeStmt:
		return f.each(s)
	}
	return []string{f.refuse(s)}
}

// argumentOf returns the first argument of a call of the named function, and nil for anything else.
func argumentOf(name string, e ast.Expr) ast.Expr {
	if call, ok := e.(*ast.CallExpr); ok && types.ExprString(call.Fun) == name {
		return call.Args[0]
	}
	return nil
}

func (f *function) declaration(decl *ast.GenDecl) (code []string) {
	for _, spec := range decl.Specs {
		for _, name := range spec.(*ast.ValueSpec).Names {
			if v, ok := f.info.Defs[name].(*types.Var); ok && spec.(*ast.ValueSpec).Values != nil {
				f.refuse(spec)
			} else if ok {
				code = append(code, f.variable(v, zero(v.Type())))
			}
		}
	}
	return code
}

func (f *function) assign(s *ast.AssignStmt) (code []string) {
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		return []string{f.expr(s.Lhs[0]) + " " + s.Tok.String() + " " + f.expr(s.Rhs[0]) + ";"}
	} else if argumentOf("fmt.Sprintf", s.Rhs[0]) != nil { // the words of a fault
		return nil
	}
	hold := func(t types.Type, value string) string {
		name := f.fresh("held")
		code = append(code, declare(f.typeName(t), name)+" = "+value+";")
		return name
	}
	var values []string
	if len(s.Rhs) < len(s.Lhs) {
		results := hold(f.info.TypeOf(s.Rhs[0]), f.expr(s.Rhs[0]))
		for _, name := range resultNames[:len(s.Lhs)] {
			values = append(values, results+"."+name)
		}
	}
	for i := len(values); i < len(s.Rhs); i++ {
		value := f.as(f.info.TypeOf(s.Lhs[i]), s.Rhs[i])
		if slices.ContainsFunc(s.Lhs[:i], func(earlier ast.Expr) bool { return f.mayRead(s.Rhs[i], earlier) }) {
			value = hold(f.info.TypeOf(s.Lhs[i]), value)
		}
		values = append(values, value)
	}
	for i, target := range s.Lhs {
		name, _ := target.(*ast.Ident)
		if name != nil && name.Name == "_" {
			continue
		} else if v, isNew := f.info.Defs[name].(*types.Var); isNew {
			code = append(code, f.variable(v, values[i]))
		} else if slices.ContainsFunc(s.Lhs[:i], func(earlier ast.Expr) bool { return f.mayRead(target, earlier) }) {
			f.refuse(s)
		} else {
			code = append(code, f.expr(target)+" = "+values[i]+";")
		}
	}
	return code
}

// mayRead reports whether an expression spells out the target of an assignment.
func (f *function) mayRead(e, target ast.Expr) bool {
	for node := range ast.Preorder(e) {
		if part, ok := node.(ast.Expr); ok && types.ExprString(part) == types.ExprString(target) {
			name, _ := part.(*ast.Ident)
			if v, _ := f.info.Uses[name].(*types.Var); v == nil || !v.IsField() {
				return true
			}
		}
	}
	return false
}

func (f *function) leave(s *ast.ReturnStmt) string {
	results := f.signature.Results()
	switch len(s.Results) {
	case 0:
		if results.Len() > 0 {
			f.refuse(s)
		}
		return "return;"
	case 1:
		return "return " + f.as(results.At(0).Type(), s.Results[0]) + ";"
	}
	return fmt.Sprintf("return (%s){%s};", f.typeName(results), strings.Join(f.arguments(results, s.Results), ", "))
}

func (f *function) choose(s *ast.IfStmt) []string {
	if len(s.Body.List) == 1 {
		if grow, ok := s.Body.List[0].(*ast.AssignStmt); ok && argumentOf("make", grow.Rhs[0]) != nil {
			return nil
		}
	}
	code := f.statement(s.Init)
	return append(code, orElse(Block("if ("+f.expr(s.Cond)+")", f.statement(s.Body)...), f.statement(s.Else)))
}

func orElse(first string, other []string) string {
	switch {
	case other == nil:
		return first
	case len(other) == 1 && strings.HasPrefix(other[0], "if ("):
		return first + " else " + other[0]
	}
	return Block(first+" else", other...)
}

// cases writes a switch as a chain of ifs.
func (f *function) cases(s *ast.SwitchStmt) []string {
	code := f.statement(s.Init)
	var branches, rest []string
	for _, clause := range s.Body.List {
		ast.Inspect(clause, func(node ast.Node) bool {
			if branch, ok := node.(*ast.BranchStmt); ok && branch.Tok == token.BREAK {
				f.refuse(branch)
			}
			return true
		})
		var tests []string
		for _, test := range clause.(*ast.CaseClause).List {
			if s.Tag != nil {
				tests = append(tests, f.expr(s.Tag)+" == "+f.expr(test))
			} else {
				tests = append(tests, f.expr(test))
			}
		}
		if body := f.statements(clause.(*ast.CaseClause).Body); tests == nil {
			rest = body
		} else {
			branches = append(branches, Block("if ("+strings.Join(tests, " || ")+")", body...))
		}
	}
	for _, branch := range slices.Backward(branches) {
		rest = []string{orElse(branch, rest)}
	}
	return append(code, rest...)
}

func (f *function) loop(s *ast.ForStmt) (code []string) {
	start, condition := ";", ""
	if code = f.statement(s.Init); len(code) == 1 {
		start, code = code[0], nil
	}
	if s.Cond != nil {
		condition = f.expr(s.Cond)
	}
	step := strings.ReplaceAll(strings.Join(f.statement(s.Post), ", "), ";", "")
	return append(code, Block(fmt.Sprintf("for (%s %s; %s)", start, condition, step), f.statement(s.Body)...))
}

// unroll lets gcc fold the table of the commonest defuzzifier into its code.
const unroll = "#if defined(__GNUC__) && __GNUC__ >= 8 && !defined(__OPTIMIZE_SIZE__)\n#pragma GCC unroll 16\n#endif"

func (f *function) each(s *ast.RangeStmt) (code []string) {
	over := s.X
	if address, ok := over.(*ast.UnaryExpr); ok {
		over = address.X
	}
	t, list, length := f.info.TypeOf(over), f.into(over), ""
	if array, ok := pointee(t).Underlying().(*types.Array); ok {
		length = fmt.Sprint(array.Len())
	} else if _, isName := over.(*ast.Ident); isName {
		length = list + "len"
	} else {
		name := f.fresh("list")
		code, list, length = []string{declare(f.typeName(t), name) + " = " + f.expr(over) + ";"}, name+".", name+".len"
	}
	var index string
	if key := s.Key.(*ast.Ident); key.Name != "_" {
		index = f.local(f.info.Defs[key].(*types.Var))
	} else {
		index = f.fresh("i")
	}
	if f.name == prefix+"Bands_Of" {
		code = append(code, unroll)
	}
	var body []string
	if item, ok := s.Value.(*ast.Ident); ok {
		body = append(body, f.variable(f.info.Defs[item].(*types.Var), list+"at["+index+"]"))
	}
	return append(code, Block(fmt.Sprintf("for (int %s = 0; %[1]s < %s; %[1]s++)", index, length), append(body, f.statement(s.Body)...)...))
}
