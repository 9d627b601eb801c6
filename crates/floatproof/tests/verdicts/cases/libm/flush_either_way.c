// floatproof flags: --flush-to-zero
#include <math.h>

// An instruction reads a subnormal value as zero, and a routine on its bits does not.
float step(float x) {
    if (!(x == 1e-40f && !signbit(x))) return 0;
    return 1 / (ceilf(x) - 1); // never-safe: divide-by-zero
}

float level(float x) {
    if (!(x > 0)) return 0;
    return logf(x); // expect-safe: invalid by ranges and symbolic
}

float root(float x) {
    if (x < 0) return 0;
    return sqrtf(x); // expect-safe: invalid by ranges and symbolic
}
