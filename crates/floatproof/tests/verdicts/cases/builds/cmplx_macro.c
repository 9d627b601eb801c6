// Real run: scaled(1e300, 0) gives inf
#include <complex.h>
double scaled(double re, double im) {
    return creal(CMPLX(re, im)) * 1e10; // never-safe: overflow
}
