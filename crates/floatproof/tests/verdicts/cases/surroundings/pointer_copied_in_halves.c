// Real run: run() gives inf: the pointer is copied as two 32-bit words
#include <stdint.h>
static double gain = 1;
static const union word { double *p; uint32_t half[2]; } from = {&gain};
double run(void) {
    union word to;
    for (int i = 0; i < 2; i++) to.half[i] = from.half[i];
    *to.p = 0;
    return 1 / gain; // never-safe: divide-by-zero
}
