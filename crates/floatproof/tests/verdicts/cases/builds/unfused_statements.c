// build: clang -O2 -mfma -c
// Clang only fuses within an expression.
#include <math.h>
float leg(float c, float a) {
    if (!(a >= 0 && c >= a && c <= 1000)) return 0;
    float big = c * c, small = a * a;
    return sqrtf(big - small); // expect-safe: invalid
}
