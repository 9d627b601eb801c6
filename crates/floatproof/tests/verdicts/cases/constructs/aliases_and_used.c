// Aliases and used functions are ways in.
// floatproof flags: --kinds divide-by-zero
// expect-others-safe
static double inner(double x) { return 1 / x; } // never-safe: divide-by-zero
double outer(double) __attribute__((alias("inner")));
__attribute__((used)) static double handler(double x) { return 1 / x; } // never-safe: divide-by-zero
static double hidden(double x) { return 1 / x; }
double calls(void) { inner(1); handler(1); return hidden(1); }
static double gain = 1;
extern double shown __attribute__((alias("gain")));
double reads(void) { return 1 / gain; } // never-safe: divide-by-zero
