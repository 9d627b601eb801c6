// Callers can call a static function whose address they are given.
// floatproof flags: --kinds divide-by-zero
static double recip(double x) { return 1 / x; } // never-safe: divide-by-zero
typedef double (*fp)(double);
fp get(void) { return recip; }
double h(void) { return recip(2); }
