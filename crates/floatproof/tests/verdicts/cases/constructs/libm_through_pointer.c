// The library is no stub however it is reached.
// floatproof flags: --kinds divide-by-zero
// expect-others-safe
#include <complex.h>
#include <math.h>
double f(long double complex z) { return 1.0 / !isinf(cabsl(z)); } // never-safe: divide-by-zero
double g(double complex z) {
    double (*size)(double complex) = cabs;
    return 1.0 / !isinf(size(z)); // never-safe: divide-by-zero
}
