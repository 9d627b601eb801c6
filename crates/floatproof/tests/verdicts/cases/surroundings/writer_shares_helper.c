// No report shows what the helper raises for a function that is not checked.
// floatproof flags: --kinds invalid,divide-by-zero --function muted
static double gain = 1;
static double inverse(double x) { return 1 / x; }
void set_period(double period) { if (period == 0) gain = inverse(period); }
double muted(void) { return gain * 0 + inverse(2); } // never-safe: invalid
