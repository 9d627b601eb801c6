// A callback may write a local through a static.
// floatproof flags: --kinds default
// expect-others-safe by ranges
static double *target; void run(void (*)(void));
static void clear(void) { *target = 0; }
static double inner(double *p) { *p = 1; for (int i = 0; i < 1; i++) run(clear); return *p; }
double f(void) { double x = 1; target = &x; run(clear); return 1 / x; } // never-safe: divide-by-zero
double g(void) { double x; target = &x; return 1 / inner(&x); } // never-safe: divide-by-zero
