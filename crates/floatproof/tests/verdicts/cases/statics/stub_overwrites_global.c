// A stub may overwrite what the run has just written.
// floatproof flags: --kinds default
// expect-others-safe by ranges
double shared;
double f(void (*hook)(void)) { shared = 1; hook(); return 1 / shared; } // never-safe: divide-by-zero
