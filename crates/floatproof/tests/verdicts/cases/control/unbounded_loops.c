// Loops are proved for any number of iterations.
// floatproof flags: --kinds default
// expect-others-safe by ranges
double decays(double x, long n) { while (n--) x = x * 0.5; return x; }
double grows(long n) { double x = 1; while (n--) x = x * 1.0001; return x; } // never-safe: overflow
double counts(unsigned long n) { double sum = 0; while (n--) sum += 1; return sum; }
