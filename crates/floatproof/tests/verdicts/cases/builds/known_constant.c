// floatproof flags: --kinds divide-by-zero
// build: gcc -O2
static inline double fast(int n) { return __builtin_constant_p(n) ? 1.0 / n : 0; } // never-safe: divide-by-zero
double folded(void) { return fast(0); }
