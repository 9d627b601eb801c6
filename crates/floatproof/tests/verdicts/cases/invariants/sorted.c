// floatproof flags: --kinds divide-by-zero
#include <stddef.h>

#define SLOPES(first, limit, high, low) \
    double most = 0; \
    for (first; limit; k++) { double slope = 1 / (x[high] - x[low]); if (slope > most) most = slope; } \
    return most

double backward(const double *x, int n) {
    for (int i = 1; i < n; i++) if (x[i] <= x[i - 1]) return 0;
    SLOPES(int k = 1, k < n, k, k - 1); // expect-safe: divide-by-zero
}

double forward(const double *x, size_t n) {
    if (n < 2) return 0;
    for (size_t i = 0; i < n - 1; i++) if (!(x[i] < x[i + 1])) return 0;
    SLOPES(size_t k = 0, k < n - 1, k + 1, k); // expect-safe: divide-by-zero
}

double mixed(const double *x, int n) {
    if (n < 2) return 0;
    for (int i = 1; i < n; i++) if (x[i] <= x[i - 1]) return 0;
    SLOPES(int k = 0, k < n - 1, k + 1, k); // expect-safe: divide-by-zero
}

double mixed_back(const double *x, int n) {
    if (n < 2) return 0;
    for (int i = 0; i < n - 1; i++) if (x[i + 1] >= x[i]) return 0;
    SLOPES(int k = 1, k < n, k, k - 1); // expect-safe: divide-by-zero
}

double segment(const double *x, int n, double at) {
    if (n < 2) return 0;
    for (int i = 1; i < n; i++) if (x[i] <= x[i - 1]) return 0;
    for (int k = 1; k < n; k++) if (at < x[k]) return 1 / (x[k] - x[k - 1]); // expect-safe: divide-by-zero
    return 0;
}

double with_ties(const double *x, int n) {
    for (int i = 1; i < n; i++) if (x[i] < x[i - 1]) return 0;
    SLOPES(int k = 1, k < n, k, k - 1); // expect: divide-by-zero
}

double one_too_far(const double *x, int n) {
    if (n < 2) return 0;
    for (int i = 1; i < n; i++) if (x[i] <= x[i - 1]) return 0;
    SLOPES(int k = 0, k < n, k + 1, k); // expect: divide-by-zero
}

double last_untested(const double *x, int n) {
    if (n < 2) return 0;
    for (int i = 1; i < n - 1; i++) if (x[i] <= x[i - 1]) return 0;
    SLOPES(int k = 0, k < n - 1, k + 1, k); // expect: divide-by-zero
}

double first_untested(const double *x, int n) {
    if (n < 2) return 0;
    for (int i = 1; i < n - 1; i++) if (x[i + 1] <= x[i]) return 0;
    SLOPES(int k = 1, k < n, k, k - 1); // expect: divide-by-zero
}

double overwritten(double *x, int n) {
    if (n < 2) return 0;
    for (int i = 1; i < n; i++) if (x[i] <= x[i - 1]) return 0;
    x[0] = x[1];
    SLOPES(int k = 1, k < n, k, k - 1); // expect: divide-by-zero
}

double flattened(double *x, int n) {
    if (n < 2) return 0;
    for (int i = 0; i < n - 1; i++) {
        x[i] = 1;
        if (x[i + 1] <= x[i]) return 0;
    }
    SLOPES(int k = 0, k < n - 1, k + 1, k); // expect: divide-by-zero
}
