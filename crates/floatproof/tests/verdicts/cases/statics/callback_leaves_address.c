// A callback may leave any number and the address of a static.
// floatproof flags: --kinds default
// expect-others-safe by ranges
static double gain = 1; void run(void (*)(double **), double **);
static void point(double **out) { *out = &gain; }
double f(double **out) { run(point, out); gain = 2; **out = 0; return 1 / gain; } // never-safe: divide-by-zero
