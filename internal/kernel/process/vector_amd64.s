//go:build amd64 && gc && !purego

#include "textflag.h"

// Adds a pair of a column at SI, times X4, to a pair of sums.
#define ADD_PAIR(offset, sums) \
	MOVUPD offset(SI), X5 \
	MULPD  X4, X5         \
	ADDPD  X5, sums

// func sumBand(sums *[lanes]float64, band [][lanes]float64, x []float64)
TEXT ·sumBand(SB), NOSPLIT, $0-56
	MOVQ  band_base+8(FP), SI
	MOVQ  band_len+16(FP), CX
	MOVQ  x_base+32(FP), DX
	XORPS X0, X0
	XORPS X1, X1
	XORPS X2, X2
	XORPS X3, X3
	JMP   next

column:
	MOVSD    (DX), X4
	UNPCKLPD X4, X4
	ADD_PAIR(0, X0)
	ADD_PAIR(16, X1)
	ADD_PAIR(32, X2)
	ADD_PAIR(48, X3)
	ADDQ     $64, SI
	ADDQ     $8, DX

next:
	DECQ   CX
	JGE    column
	MOVQ   sums+0(FP), DI
	MOVUPD X0, (DI)
	MOVUPD X1, 16(DI)
	MOVUPD X2, 32(DI)
	MOVUPD X3, 48(DI)
	RET

// func gather(s *swings, signal []float64, lag int)
TEXT ·gather(SB), NOSPLIT, $0-40
	MOVQ    s+0(FP), DI
	MOVQ    signal_base+8(FP), SI
	MOVQ    signal_len+16(FP), CX
	MOVQ    lag+32(FP), DX
	SUBQ    DX, CX
	SUBQ    DX, CX
	SHLQ    $3, DX
	MOVUPD  (DI), X0              // signed
	MOVUPD  16(DI), X1            // squares
	MOVUPD  32(DI), X2            // greatest
	MOVUPD  48(DI), X3            // least
	MOVUPD  64(DI), X4            // roots
	PCMPEQL X5, X5
	PSRLQ   $1, X5                // all bits but the signs
	JMP     next

sample:
	MOVSD    (SI)(DX*1), X7
	MOVSD    (SI)(DX*2), X6
	SUBSD    X7, X6         // the slope
	SUBSD    (SI), X7
	MOVAPD   X6, X8
	SUBSD    X7, X8         // the bend
	UNPCKLPD X8, X6
	MAXPD    X6, X2
	MINPD    X6, X3
	MOVAPD   X6, X7
	ANDPD    X5, X7
	SQRTPD   X7, X8
	ADDPD    X8, X4
	MULPD    X6, X7
	ADDPD    X7, X0
	MULPD    X6, X6
	ADDPD    X6, X1
	ADDQ     $8, SI

next:
	DECQ   CX
	JGE    sample
	MOVUPD X0, (DI)
	MOVUPD X1, 16(DI)
	MOVUPD X2, 32(DI)
	MOVUPD X3, 48(DI)
	MOVUPD X4, 64(DI)
	RET

// func countAbove(counts *[Marks]int64, marks *[Marks]float64, values []float64)
// X0 to X6 hold the marks and X7 to X13 the counts. A comparison that holds is -1.
TEXT ·countAbove(SB), NOSPLIT, $0-40
	MOVQ counts+0(FP), DI
	MOVQ marks+8(FP), AX
	MOVQ values_base+16(FP), SI
	MOVQ values_len+24(FP), CX
	MOVSD 0(AX), X0
	UNPCKLPD X0, X0
	PXOR X7, X7
	MOVSD 8(AX), X1
	UNPCKLPD X1, X1
	PXOR X8, X8
	MOVSD 16(AX), X2
	UNPCKLPD X2, X2
	PXOR X9, X9
	MOVSD 24(AX), X3
	UNPCKLPD X3, X3
	PXOR X10, X10
	MOVSD 32(AX), X4
	UNPCKLPD X4, X4
	PXOR X11, X11
	MOVSD 40(AX), X5
	UNPCKLPD X5, X5
	PXOR X12, X12
	MOVSD 48(AX), X6
	UNPCKLPD X6, X6
	PXOR X13, X13
	TESTQ $1, CX
	JZ pairs
	PCMPEQL X14, X14 // NaN, which is above no mark, pairs with the odd value
	MOVLPD (SI), X14
	ADDQ $8, SI
	DECQ CX
	JMP compare

pairs:
	TESTQ CX, CX
	JZ done
	MOVUPD (SI), X14
	ADDQ $16, SI
	SUBQ $2, CX

compare:
	MOVAPD X0, X15
	CMPPD X14, X15, $1
	PSUBQ X15, X7
	MOVAPD X1, X15
	CMPPD X14, X15, $1
	PSUBQ X15, X8
	MOVAPD X2, X15
	CMPPD X14, X15, $1
	PSUBQ X15, X9
	MOVAPD X3, X15
	CMPPD X14, X15, $1
	PSUBQ X15, X10
	MOVAPD X4, X15
	CMPPD X14, X15, $1
	PSUBQ X15, X11
	MOVAPD X5, X15
	CMPPD X14, X15, $1
	PSUBQ X15, X12
	MOVAPD X6, X15
	CMPPD X14, X15, $1
	PSUBQ X15, X13
	JMP pairs

done:
	PSHUFD $0x4e, X7, X0
	PADDQ X7, X0
	MOVQ X0, 0(DI)
	PSHUFD $0x4e, X8, X0
	PADDQ X8, X0
	MOVQ X0, 8(DI)
	PSHUFD $0x4e, X9, X0
	PADDQ X9, X0
	MOVQ X0, 16(DI)
	PSHUFD $0x4e, X10, X0
	PADDQ X10, X0
	MOVQ X0, 24(DI)
	PSHUFD $0x4e, X11, X0
	PADDQ X11, X0
	MOVQ X0, 32(DI)
	PSHUFD $0x4e, X12, X0
	PADDQ X12, X0
	MOVQ X0, 40(DI)
	PSHUFD $0x4e, X13, X0
	PADDQ X13, X0
	MOVQ X0, 48(DI)
	RET
