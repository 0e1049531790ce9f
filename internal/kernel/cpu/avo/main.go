// Command avo writes the kernels' assembly. It is a module of its own, so that
// fzr does not depend on avo. Run go generate in this folder.
package main

import (
	"flag"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

//go:generate go run -tags purego . -out ../cpu_amd64.s cpu
//go:generate go run -tags purego . -out ../../fuzzy/nodes_amd64.s fuzzy
//go:generate go run -tags purego . -out ../../resonance/vector_amd64.s resonance
//go:generate go run -tags purego . -out ../../vector/avx_amd64.s vector

// Predicates of VCMPPD. All but unordered are false for NaN.
const (
	equal     = operand.U8(0x00)
	less      = operand.U8(0x11)
	atMost    = operand.U8(0x12)
	unordered = operand.U8(0x03)
	greater   = operand.U8(0x1e)
)

var kernels = map[string][]func(){
	"cpu":       {cpuid, xgetbv},
	"fuzzy":     {sumNodes},
	"resonance": {bestAVX2},
	"vector":    {arithmetic, admit, shapes, bell, rules, quotient, bands, wedges, centre, depth, layered, expose, key, fill},
}

func main() {
	flag.Parse()
	build.ConstraintExpr("amd64,gc,!purego")
	for _, write := range kernels[flag.Arg(0)] {
		write()
	}
	build.Generate()
}

func cpuid() {
	build.TEXT("cpuid", build.NOSPLIT, "func(leaf uint32) (eax, ebx, ecx uint32)")
	build.Load(build.Param("leaf"), reg.EAX)
	build.XORL(reg.ECX, reg.ECX)
	build.CPUID()
	build.Store(reg.EAX, build.Return("eax"))
	build.Store(reg.EBX, build.Return("ebx"))
	build.Store(reg.ECX, build.Return("ecx"))
	build.RET()
}

func xgetbv() {
	build.TEXT("xgetbv", build.NOSPLIT, "func() uint32")
	build.XORL(reg.ECX, reg.ECX)
	build.XGETBV()
	build.Store(reg.EAX, build.ReturnIndex(0))
	build.RET()
}
