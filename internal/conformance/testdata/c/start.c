// Starts a Cortex-M4 on QEMU's board mps2-an386, and measures the stack that pd49 takes.
#include <stdio.h>
#include <stdlib.h>

#include "pd49.h"

void _start(void);

static void reset(void) {
    *(volatile unsigned *)0xE000ED88 |= 0xF << 20; // turns the floating-point unit on
    __asm__ volatile("dsb; isb");
    _start();
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {(void (*)(void))0x20010000, reset};

// Paints the stack, and sees how far down the paint goes.
__attribute__((destructor)) static void measure(void) {
    enum { words = 256, paint = 0x5EEDF00D };
    static pd49_input in;
    static pd49_output out;
    volatile unsigned *top;
    int deepest = 0;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (int record = 0; record < 400; record++) {
        in.e = (record / 20 - 10) * 0.37f, in.de = (record % 20 - 10) * 0.41f;
        for (int i = 1; i <= words; i++) top[-i] = paint;
        pd49_eval(&in, &out);
        for (int i = deepest + 1; i <= words; i++) {
            if (top[-i] != paint) deepest = i;
        }
    }
    printf("stack %d\n", 4 * deepest);
    fflush(stdout);
}
