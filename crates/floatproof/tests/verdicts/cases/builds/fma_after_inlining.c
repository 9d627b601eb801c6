// floatproof flags: -- -O2 -mfma
// Real run: leg(0.1, 0.1) gives NaN: square is inlined and fused
#include <math.h>
static double square(double x) { return x * x; }
double leg(double c, double a) {
    if (!(0 <= a && a <= c && c <= 100)) return 0;
    return sqrt(square(c) - square(a)); // never-safe: invalid
}
