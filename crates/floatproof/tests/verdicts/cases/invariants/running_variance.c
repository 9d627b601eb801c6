// expect-all-safe by ranges
// floatproof flags: --kinds default
// Welford's update: the new mean lies between the old one and the sample, so no term is negative.
#include <math.h>
double deviation(const double *x, int n) {
    double mean = 0, squares = 0;
    for (int i = 0; i < n; i++) {
        double sample = x[i];
        if (!(fabs(sample) <= 1e6)) return 0;
        double before = sample - mean;
        mean += before / (i + 1);
        squares += before * (sample - mean);
    }
    return n > 1 ? sqrt(squares / (n - 1)) : 0;
}
