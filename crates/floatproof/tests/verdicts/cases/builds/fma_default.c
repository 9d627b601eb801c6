// floatproof flags: -- -O2 -march=haswell
// Real run: leg(0.1, 0.1) gives NaN, as the product is fused
#include <math.h>
double leg(double c, double a) {
    if (!(0 <= a && a <= c && c <= 100)) return 0;
    return sqrt(c * c - a * a); // never-safe: invalid
}
