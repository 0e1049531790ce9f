package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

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
