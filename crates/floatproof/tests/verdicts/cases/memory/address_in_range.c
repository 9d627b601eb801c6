// A test of its range does not make the address of a variable that of a device.
// floatproof flags: --kinds divide-by-zero
#include <stdint.h>
static double g, h;
static void poke(uintptr_t a) { if (a >= 0x400000 && a < 0x500000 && a % 8 == 0) *(double *)a = 0; }
double tested(void) { g = 1; poke((uintptr_t)&g); return 1 / g; } // never-safe: divide-by-zero
double device(unsigned short at) {
    h = 1;
    *(volatile uint32_t *)(0x40020000ul + 4 * at) = 0;
    return 1 / h; // expect-safe: divide-by-zero by ranges
}
