//go:build amd64 && gc && !purego

package cpu

// HasAVX2 reports whether the kernels may run their AVX2 assembly.
var HasAVX2 = detectAVX2()

// detectAVX2 asks whether the processor has AVX2, and the system saves its registers.
func detectAVX2() bool {
	const (
		xsaveAndAVX = 1<<27 | 1<<28
		xmmAndYMM   = 1<<1 | 1<<2
		avx2        = 1 << 5
	)
	leaves, _, _ := cpuid(0)
	_, _, features := cpuid(1)
	if leaves < 7 || features&xsaveAndAVX != xsaveAndAVX || xgetbv()&xmmAndYMM != xmmAndYMM {
		return false
	}
	_, extended, _ := cpuid(7)
	return extended&avx2 != 0
}

// HasAVX512 reports whether they may also use vectors twice as wide.
var HasAVX512 = HasAVX2 && detectAVX512()

// detectAVX512 asks for VBMI2 too, since the processors from before it slow down when they run wide vectors.
func detectAVX512() bool {
	const (
		masksAndZMM     = 1<<5 | 1<<6 | 1<<7
		foundationAndDQ = 1<<16 | 1<<17
		vbmi2           = 1 << 6
	)
	_, extended, more := cpuid(7)
	return xgetbv()&masksAndZMM == masksAndZMM && extended&foundationAndDQ == foundationAndDQ && more&vbmi2 != 0
}

func cpuid(leaf uint32) (eax, ebx, ecx uint32)

func xgetbv() uint32
