// A stub gets the address of an infinity as a number.
// floatproof flags: --kinds invalid
#include <math.h>
#include <stdint.h>
void post(uintptr_t);
void f(void) {
    double x = INFINITY;
    post((uintptr_t)&x);
}
double use(const double *p) { return *p * 0; } // never-safe: invalid
