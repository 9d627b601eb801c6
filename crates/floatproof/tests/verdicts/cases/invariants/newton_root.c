// expect-all-safe by ranges
// floatproof flags: --kinds default
// Heron's rule stays between the root and its first step, however long it runs.
#include <math.h>
double root(double a) {
    if (!(a >= 1e-6 && a <= 1e6)) return 0;
    double x = 1;
    while (fabs(x * x - a) > 1e-9 * a) x = 0.5 * (x + a / x);
    return x;
}
