// An entry may run as an interrupt, and store an infinity in volatile input.
// floatproof flags: --kinds invalid
#include <math.h>
void reset(double *p) { *p = INFINITY; }
double f(volatile double *p) {
    *p = 1;
    return *p * 0; // never-safe: invalid
}
