// build: gcc -std=c11 -O2 -mfma -c
// In ISO C, GCC does not fuse.
#include <math.h>
float leg(float c, float a) {
    if (!(a >= 0 && c >= a && c <= 1000)) return 0;
    return sqrtf(c * c - a * a); // expect-safe: invalid
}
