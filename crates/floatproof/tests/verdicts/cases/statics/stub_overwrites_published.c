// A stub may overwrite what the run has just written.
// floatproof flags: --kinds default
// expect-others-safe by ranges
static double own; double *shared; void poll(void);
void publish(void) { shared = &own; }
double f(void) { own = 1; poll(); return 1 / own; } // never-safe: divide-by-zero
