// An exception in a function that is not checked ends no run.
// floatproof flags: --function muted
static double gain = 1;
void set_period(double period) { if (period == 0 || period > 1) gain = 1 / period; }
double muted(void) { return gain * 0; } // expect: invalid
