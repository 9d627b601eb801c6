// An entry is checked with what only its callers can pass.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <math.h>
double zero(double x) { for (int i = 0; i < 2; i++) x = x - x; return x; } // never-safe: invalid
double fine(double x) { for (int i = 0; i < 2; i++) x = x - x; return x; }
double peek(const double *p) { for (int i = 0; i < 1; i++) p += i; return *p - *p; } // never-safe: invalid
double f(double x) { return fine(x); }
double g(int bad) { return zero(bad ? INFINITY : 1); }
double h(void) { double x = INFINITY; return peek(&x); }
