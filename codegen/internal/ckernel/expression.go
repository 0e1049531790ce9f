package ckernel

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

func (f *function) expr(e ast.Expr) string {
	if of := f.info.Types[e]; of.Value != nil && f.folds(e) {
		return f.constant(of.Value, of.Type)
	}
	switch e := e.(type) {
	case *ast.Ident:
		return f.named(e)
	case *ast.ParenExpr:
		return "(" + f.expr(e.X) + ")"
	case *ast.StarExpr:
		return "*" + f.expr(e.X)
	case *ast.UnaryExpr:
		if literal, ok := e.X.(*ast.CompositeLit); ok && word(f.info.TypeOf(literal), "") == "Fault" {
			return "1"
		}
		return strings.ReplaceAll(e.Op.String(), "^", "~") + f.operand(e.X, token.NOT)
	case *ast.BinaryExpr:
		if f.info.Types[e.Y].IsNil() {
			return f.pointerIn(e.X) + " " + e.Op.String() + " 0"
		}
		y := f.operand(e.Y, e.Op)
		if inner := f.binary(e.Y); inner != nil && inner.Op.Precedence() == e.Op.Precedence() && y == f.expr(inner) {
			y = "(" + y + ")"
		}
		return f.operand(e.X, e.Op) + " " + e.Op.String() + " " + y
	case *ast.SelectorExpr:
		if selection := f.info.Selections[e]; selection == nil {
			return f.named(e.Sel)
		} else if selection.Kind() == types.FieldVal {
			text, _ := f.follow(e.X, selection.Index())
			return text
		}
	case *ast.IndexExpr:
		return f.into(e.X) + "at[" + f.expr(e.Index) + "]"
	case *ast.SliceExpr:
		text := f.expr(e.X)
		if e.High != nil {
			text = Call(f.onSlice(f.info.TypeOf(e.X), "to"), text, f.expr(e.High))
		}
		if e.Low != nil {
			text = Call(f.onSlice(f.info.TypeOf(e.X), "from"), text, f.expr(e.Low))
		}
		return text
	case *ast.CompositeLit:
		return "(" + f.typeName(f.info.TypeOf(e)) + ")" + f.braces(e)
	case *ast.CallExpr:
		return f.call(e)
	case *ast.FuncLit:
		return f.closure(e)
	}
	return f.refuse(e)
}

// folds reports whether a constant is better written as its value. One that depends on the precision is not.
func (f *function) folds(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		if name, ok := node.(*ast.Ident); ok {
			if c, ok := f.info.Uses[name].(*types.Const); ok && (singleConstants[c.Name()] != nil || is[*types.Basic](c.Type()) && c.Type() != c.Type().Underlying()) {
				return false
			}
		}
	}
	return true
}

func (f *function) named(name *ast.Ident) string {
	object := f.info.Uses[name]
	switch {
	case object == nil || object.Pkg() == nil:
		return f.refuse(name)
	case object.Parent() != object.Pkg().Scope():
		return f.local(object.(*types.Var))
	case object.Pkg().Path() == "math":
		return f.Use("math." + name.Name)
	}
	return f.need(nameOf(object))
}

// plain strips the conversions that C does not need. Go has those to float64 to keep roundings apart.
func (f *function) plain(e ast.Expr) ast.Expr {
	call, ok := e.(*ast.CallExpr)
	if !ok || len(call.Args) != 1 {
		return e
	}
	to, name := f.info.Types[call.Fun], types.ExprString(call.Fun)
	if to.IsType() && scalar(to.Type) != "" && scalar(to.Type) == scalar(f.info.TypeOf(call.Args[0])) || name == "bits" || name == "fromBits" {
		return f.plain(call.Args[0])
	}
	return e
}

// binary returns the operation that an expression is in C, or nil.
func (f *function) binary(e ast.Expr) *ast.BinaryExpr {
	if inner, ok := f.plain(e).(*ast.BinaryExpr); ok && (f.info.Types[e].Value == nil || !f.folds(e)) {
		return inner
	}
	return nil
}

// operand has parentheses unless the two operators rank alike in C and Go, and no compiler warns of them.
func (f *function) operand(e ast.Expr, outer token.Token) string {
	rank := func(op token.Token) int {
		return map[token.Token]int{
			token.LOR: 1, token.LAND: 1, token.EQL: 2, token.NEQ: 2, token.LSS: 2, token.LEQ: 2, token.GTR: 2, token.GEQ: 2,
			token.ADD: 3, token.SUB: 3, token.MUL: 4, token.QUO: 4, token.REM: 4,
		}[op]
	}
	inner := f.binary(e)
	if inner == nil {
		return f.expr(e)
	}
	in, out := rank(inner.Op), rank(outer)
	if out > 0 && (in > out || in == out && (in > 2 || in == 1 && inner.Op == outer)) {
		return f.expr(e)
	}
	return "(" + f.expr(e) + ")"
}

// as converts nil to a type.
func (f *function) as(t types.Type, e ast.Expr) string {
	if !f.info.Types[e].IsNil() {
		return f.expr(e)
	} else if zero(t) == "0" {
		return "0"
	}
	return "(" + f.typeName(t) + ")" + zero(t)
}

func (f *function) arguments(params *types.Tuple, list []ast.Expr) (args []string) {
	for i, arg := range list {
		args = append(args, f.as(params.At(min(i, params.Len()-1)).Type(), arg))
	}
	return args
}

// pointerIn is what tells whether a value is nil.
func (f *function) pointerIn(e ast.Expr) string {
	switch t := f.info.TypeOf(e); {
	case zero(t) == "0":
		return f.expr(e)
	case is[*types.Slice](t):
		return f.into(e) + "at"
	}
	return f.into(e) + "call"
}

// into is an expression with the operator that selects from it.
func (f *function) into(e ast.Expr) string { return f.expr(e) + selector(f.info.TypeOf(e)) }

func selector(t types.Type) string {
	if is[*types.Pointer](t) {
		return "->"
	}
	return "."
}

// follow selects fields by their numbers.
func (f *function) follow(e ast.Expr, fields []int) (string, types.Type) {
	text, t := f.expr(e), f.info.TypeOf(e)
	for _, i := range fields {
		field := pointee(t).Underlying().(*types.Struct).Field(i)
		text, t = text+selector(t)+field.Name(), field.Type()
	}
	return text, t
}

func (f *function) braces(e *ast.CompositeLit) string {
	t := f.info.TypeOf(e)
	var items []string
	for i, item := range e.Elts {
		if fields, ok := t.Underlying().(*types.Struct); !ok {
			items = append(items, f.expr(item))
		} else if keyed, ok := item.(*ast.KeyValueExpr); ok {
			items = append(items, "."+keyed.Key.(*ast.Ident).Name+" = "+f.expr(keyed.Value))
		} else {
			items = append(items, "."+fields.Field(i).Name()+" = "+f.expr(item))
		}
	}
	list := "{" + strings.Join(items, ", ") + "}"
	if slice, ok := t.Underlying().(*types.Slice); ok {
		return fmt.Sprintf("{(%s[])%s, %d}", f.typeName(slice.Elem()), list, len(items))
	} else if items == nil {
		return zero(t)
	} else if is[*types.Array](t) {
		return "{" + list + "}"
	}
	return list
}

func (f *function) call(e *ast.CallExpr) string {
	callee := f.info.Types[e.Fun]
	switch {
	case f.plain(e) != e:
		return f.expr(f.plain(e))
	case callee.IsType():
		return f.convert(callee.Type, e.Args[0])
	case callee.IsBuiltin():
		return f.builtin(e)
	case callee.Type != nil && makesFault(callee.Type):
		return "1"
	case argumentOf("slices.Grow", e) != nil:
		return f.expr(e.Args[0])
	case !is[*types.Signature](callee.Type):
		return f.refuse(e)
	}
	args := f.arguments(signatureOf(callee.Type).Params(), e.Args)
	through := func(closure string) string { return Call(closure+".call", slices.Insert(args, 0, closure+".self")...) }
	name, _ := e.Fun.(*ast.Ident)
	if qualified, ok := e.Fun.(*ast.SelectorExpr); ok {
		name = qualified.Sel
		if selection := f.info.Selections[qualified]; selection != nil && selection.Kind() == types.MethodVal {
			receiver, t := f.follow(qualified.X, selection.Index()[:len(selection.Index())-1])
			if is[*types.Interface](t) {
				return through(receiver)
			}
			if wants := is[*types.Pointer](selection.Obj().(*types.Func).Signature().Recv().Type()); wants && !is[*types.Pointer](t) {
				receiver = "&" + receiver
			} else if !wants && is[*types.Pointer](t) {
				receiver = "*" + receiver
			}
			return Call(f.need(nameOf(selection.Obj())), slices.Insert(args, 0, receiver)...)
		}
	}
	if _, isDeclared := f.info.Uses[name].(*types.Func); isDeclared || isNorm(callee.Type) {
		return Call(f.expr(e.Fun), args...)
	}
	return through(f.expr(e.Fun))
}

func (f *function) convert(to types.Type, e ast.Expr) string {
	cast := "(" + f.typeName(to) + ")"
	if fields, ok := to.Underlying().(*types.Struct); ok {
		var values []string
		for field := range fields.Fields() {
			values = append(values, f.into(e)+field.Name())
		}
		return cast + "{" + strings.Join(values, ", ") + "}"
	} else if is[*types.Slice](f.info.TypeOf(e)) {
		return cast + f.into(e) + "at"
	}
	return cast + f.operand(e, token.NOT)
}

func (f *function) builtin(e *ast.CallExpr) string {
	t, name := f.info.TypeOf(e.Args[0]), e.Fun.(*ast.Ident).Name
	switch name {
	case "len", "cap":
		return f.into(e.Args[0]) + "len"
	case "append":
		if e.Ellipsis.IsValid() {
			name = "extend"
		}
		name = f.onSlice(t, name)
	case "min", "max":
		kind := map[types.BasicKind]string{types.Float64: "number", types.Int64: "degree", types.Int: "int"}
		name = f.need(prefix + name + "_" + kind[f.info.TypeOf(e).Underlying().(*types.Basic).Kind()])
	default:
		f.refuse(e)
	}
	text := f.expr(e.Args[0])
	for _, arg := range e.Args[1:] {
		text = Call(name, text, f.expr(arg))
	}
	return text
}

// closure lifts a function out, and gives it the addresses of what it captures.
func (f *function) closure(e *ast.FuncLit) string {
	f.closures++
	inner := f.newFunction(fmt.Sprint(f.name, "_", f.closures))
	inner.signature = f.info.TypeOf(e).(*types.Signature)
	captured := func(node ast.Node) *types.Var {
		name, _ := node.(*ast.Ident)
		if v, ok := f.info.Uses[name].(*types.Var); ok && f.locals[v] != "" {
			return v
		}
		return nil
	}
	var addresses, copies []string
	for node := range ast.Preorder(e) {
		if s, ok := node.(*ast.AssignStmt); ok && slices.ContainsFunc(s.Lhs, func(e ast.Expr) bool { return captured(e) != nil }) {
			f.refuse(s)
		} else if v := captured(node); v != nil && inner.locals[v] == "" {
			copies = append(copies, inner.variable(v, fmt.Sprintf("*(%s)((void **)self)[%d]", declare(f.typeName(v.Type()), "*"), len(addresses))))
			addresses = append(addresses, "&"+f.local(v))
		}
	}
	text := inner.define("void *self", copies, e.Body)
	f.code = append(f.code, text)
	return fmt.Sprintf("(%s){%s, (void *[]){%s}}", f.typeName(inner.signature), inner.name, strings.Join(addresses, ", "))
}
