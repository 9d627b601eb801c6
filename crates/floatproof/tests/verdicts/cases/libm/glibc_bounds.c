// What newlib's defects leave open is proved for glibc.
#include <math.h>
float grow(float r, float n) {
    if (!(r >= 0.9999995f && r <= 1 && n >= 0 && n <= 1.4e8f)) return 0;
    return powf(r, -n); // expect-safe: overflow by ranges and symbolic
}

double residual(void) {
    double x = 1 + 0x1p-30;
    return 1 / fma(x, x, -(x * x)); // expect-safe: divide-by-zero by ranges and symbolic
}
