// Relations between values count.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <math.h>
double order(double a, double b) { return a > b && b > 0 ? sqrt(a - b) : 0; }
double ratio(double a, double b) { return a >= 0 && a < b ? acos(a / b) : 0; }
int fraction(double x) { return fabs(x) < 1e9 ? (signed char)(100 * (x - floor(x))) : 0; }
