// expect-all-safe by ranges
// floatproof flags: --kinds default
// One loop tests every element, and a later one relies on it.
#include <math.h>
#include <stddef.h>
double geometric_mean(const double *x, size_t n) {
    if (n == 0 || n > 100000) return 0;
    for (size_t i = 0; i < n; i++)
        if (!(x[i] >= 1e-9 && x[i] <= 1e9)) return 0;
    double logs = 0;
    for (size_t i = 0; i < n; i++) logs += log(x[i]);
    return exp(logs / n);
}
