// The library is no stub however it is reached.
// floatproof flags: --kinds divide-by-zero
// expect-others-safe
#include <errno.h>
#include <math.h>
double f(double x) { int *p = &errno; *p = 0; exp(x); return 1.0 / (*p == 0); } // never-safe: divide-by-zero
