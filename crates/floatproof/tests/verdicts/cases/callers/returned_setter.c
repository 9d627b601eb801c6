// Callers can change a static through a function that they are given.
// floatproof flags: --kinds divide-by-zero
static double k = 1;
static void set(double x) { k = x; }
typedef void (*fp)(double);
fp get(void) { return set; }
double h(void) { return 1 / k; } // never-safe: divide-by-zero
