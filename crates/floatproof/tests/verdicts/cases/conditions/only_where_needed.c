// A check that does not depend on a condition has none.
// floatproof flags: --kinds divide-by-zero --without search

double read_again(int *out, const int *in) {
    if (*in == 0) return 0;
    *out = 0;
    return 1.0 / *in; // expect-safe-if: divide-by-zero by ranges
}

double read_once(int *out, const int *in) {
    int n = *in;
    if (n == 0) return 0;
    *out = 0;
    return 1.0 / n; // expect-safe: divide-by-zero
}
