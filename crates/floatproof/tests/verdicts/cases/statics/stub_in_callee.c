// A stub in a callee outdates what was read.
// floatproof flags: --kinds default
// expect-others-safe by ranges
struct { int *p, n; } shared; void poll(void);
static void wait(void) { for (int i = 0; i < 1; i++) poll(); shared.n = 1; }
double f(double x) { if (!shared.p) return 0; wait(); return shared.p ? 0 : 1 / x; } // never-safe: divide-by-zero
