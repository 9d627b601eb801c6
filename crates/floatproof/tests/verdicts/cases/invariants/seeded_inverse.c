// floatproof flags: --kinds default
/* Reciprocal by Newton's rule, seeded from the exponent bits and run until it settles. The
   faulty seed is above 2 / a, so the iteration leaves its basin and diverges. */
#include <math.h>
#include <stdint.h>
static double seed(double a, int bias) {
    union { double real; uint64_t bits; } u = {a};
    u.bits = (uint64_t)(bias - (int)(u.bits >> 52)) << 52;
    return u.real;
}
double seeded_inverse(double a) {
    if (!(a >= 20.0 && a <= 30.0)) return 0.0;
    double guess = seed(a, 2047), change;
    do {
        double better = guess * (2.0 - a * guess); // never-safe: overflow
        change = better - guess;
        guess = better;
    } while (fabs(change) > 1e-10);
    return guess;
}
double seeded_inverse_fixed(double a) {
    if (!(a >= 20.0 && a <= 30.0)) return 0.0;
    double guess = seed(a, 2045), change;
    do {
        double better = guess * (2.0 - a * guess); // expect-safe: overflow
        change = better - guess;
        guess = better;
    } while (fabs(change) > 1e-10);
    return guess;
}
