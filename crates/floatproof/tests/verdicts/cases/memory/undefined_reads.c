// Uninitialised and out of bounds reads give any bits.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <stdlib.h>
static const double table[2] = { 1, 2 };
double inside(unsigned i) { return 1 / table[i & 1]; }
double outside(unsigned i) { return 1 / table[i & 3]; } // never-safe: divide-by-zero
double fresh(void) { double *p = malloc(8); return p ? 1 / *p : 0; } // never-safe: divide-by-zero
