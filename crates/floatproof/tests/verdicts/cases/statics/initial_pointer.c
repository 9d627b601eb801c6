// An input global may hold its initial pointer.
// floatproof flags: --kinds default
// expect-others-safe by ranges
static double own; double *shared = &own;
double f(void) { own = 1; *shared = 0; return 1 / own; } // never-safe: divide-by-zero
