// floatproof flags: --kinds default
#include <math.h>
#include <stddef.h>
double log_sum_exp(const double *x, size_t n) {
    if (n == 0) return 0;
    double top = x[0], sum = 0;
    for (size_t i = 1; i < n; i++)
        if (x[i] > top) top = x[i];
    for (size_t i = 0; i < n; i++) sum += exp(x[i] - top);
    return log(sum); // expect-safe: divide-by-zero by ranges
}
void softmax(const float *x, float *restrict y, int n) {
    for (int i = 0; i < n; i++)
        if (!(fabsf(x[i]) <= 1e30f)) return;
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < n; i++) top = fmaxf(top, x[i]);
    for (int i = 0; i < n; i++) sum += y[i] = expf(x[i] - top); // expect-safe: overflow by ranges
    for (int i = 0; i < n; i++) y[i] /= sum; // expect-safe: invalid by ranges
}
double filled(double *y, int n, int k) {
    for (int i = 0; i < n; i++) y[i] = 1 + i;
    return k >= 0 && k < n ? log(y[k]) : 0; // expect-safe: invalid by ranges
}
double past_the_end(double *y, int n, int k) {
    for (int i = 0; i < n; i++) y[i] = 1 + i;
    return k >= 0 && k <= n ? log(y[k]) : 0; // never-safe: invalid
}
double skips_first(const double *x, int n, int k) {
    for (int i = 1; i < n; i++)
        if (x[i] < 1) return 0;
    return k >= 0 && k < n ? log(x[k]) : 0; // never-safe: invalid
}
double leaves_early(const double *x, int n, int k) {
    for (int i = 0; i < n; i++)
        if (x[i] < 1) break;
    return k >= 0 && k < n ? log(x[k]) : 0; // never-safe: invalid
}
double overlaps(const double *x, double *y, int n, int k) {
    for (int i = 0; i < n; i++) {
        y[i] = -1;
        if (x[i] < 1) return 0;
    }
    return k >= 0 && k < n ? log(x[k]) : 0; // never-safe: invalid
}
double spoils_the_last(double *x, int n, int k) {
    for (int i = 0; i < n; i++) {
        if (i > 20) x[i - 1] = -1;
        x[i] = 1;
    }
    return k >= 0 && k < n ? log(x[k]) : 0; // never-safe: invalid
}
double sums_too_few(const double *x, int n) {
    if (n < 2) return 0;
    double top = x[0], sum = 0;
    for (int i = 1; i < n; i++)
        if (x[i] > top) top = x[i];
    for (int i = 0; i < n - 1; i++) sum += exp(x[i] - top);
    return log(sum); // never-safe: divide-by-zero
}
double starts_at_zero(const double *x, int n) {
    if (n < 1) return 0;
    double top = 0, sum = 0;
    for (int i = 0; i < n; i++)
        if (x[i] > top) top = x[i];
    for (int i = 0; i < n; i++) sum += exp(x[i] - top);
    return log(sum); // never-safe: divide-by-zero
}
