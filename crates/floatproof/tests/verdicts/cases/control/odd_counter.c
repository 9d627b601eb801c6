// An odd counter that wraps comes to rest.
// floatproof flags: --kinds default
// expect-others-safe by ranges
double f(unsigned long n) { double last = 0; for (unsigned long k = 1; n--; k += 2) last = 1.0 / k; return last; }
