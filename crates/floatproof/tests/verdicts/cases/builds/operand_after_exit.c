// Real run: gcc divides before it calls checked()
// floatproof flags: --kinds divide-by-zero
#include <stdlib.h>
static double checked(double x) { if (x == 0) exit(3); return x; }
static double pick(double a, double b) { return a ? b : 0; }
double unordered(int n) { double x = n; return pick(checked(x), 1.0 / x); } // never-safe: divide-by-zero
double ordered(int n) { double x = checked(n); return pick(x, 1.0 / x); } // expect-safe: divide-by-zero
double both(int n) { return pick(checked(n), 1.0 / checked(n)); } // expect-safe: divide-by-zero
