// A write at an unknown place outlasts an earlier fill.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <math.h>
#include <string.h>
static void mark(double *p, int i) { memset(p, 0, 32); for (int k = 0; k < 1; k++) p[i & 3] = INFINITY; }
double f(int i) { double a[4]; mark(a, i); return a[1] * 0; } // never-safe: invalid
