// Statics evolve over calls.
// floatproof flags: --kinds default
// expect-others-safe by ranges
static double level = 1, gain = 2;
void drain(void) { level = level / 2; }
void set(double g) { if (g >= 1 && g <= 4) gain = g; }
double a(void) { return 1 / gain; }
double b(void) { return 1 / level; } // never-safe: divide-by-zero
