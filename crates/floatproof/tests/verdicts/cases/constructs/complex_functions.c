#include <complex.h>
float complex grown(float complex z) {
    return cexpf(z); // expect: overflow
}
float turned(float angle) {
    float complex z = angle > 10 || angle < -10 ? 1 : cexpf(CMPLXF(0, angle)); // expect-safe: overflow
    return crealf(z) * 1000; // expect-safe: overflow
}
double complex logarithm(double complex z) {
    return clog(z); // expect: divide-by-zero
}
double complex inverse_tangent(double complex z) {
    return catanh(z); // never-safe: divide-by-zero
}
