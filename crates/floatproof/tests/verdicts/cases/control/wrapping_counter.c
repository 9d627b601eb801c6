// A counter may wrap.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <math.h>
double f(int n) {
    if (n < 1) return 0;
    return sqrt(n + 1); // never-safe: invalid
}
