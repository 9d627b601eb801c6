// Results are kept apart by status.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <math.h>
static int root(double x, double *out) {
    for (int i = 0; i < 2; i++) if (x < 0) { *out = INFINITY; return 1; }
    *out = sqrt(x);
    return 0;
}
double careful(double x) { double r; return root(x, &r) ? 0 : r * 0; }
double careless(double x) { double r; root(x, &r); return r * 0; } // never-safe: invalid
