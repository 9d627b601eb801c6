// Setup leaves all that it may have written.
// floatproof flags: --kinds default --setup setup
// expect-others-safe by ranges
double shared; static double copy; void poll(void);
void setup(void) { shared = 1; poll(); copy = shared; }
double f(void) { return 1 / copy; } // never-safe: divide-by-zero
