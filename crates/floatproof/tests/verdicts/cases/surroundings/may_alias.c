// floatproof flags: --kinds divide-by-zero
typedef int __attribute__((may_alias)) word;
float cleared(word *bits, float *x) {
    *x = 1, *bits = 0;
    return 1 / *x; // expect-safe-if: divide-by-zero
}
