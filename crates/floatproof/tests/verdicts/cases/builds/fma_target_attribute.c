// Real run: leg(0.1, 0.1) gives NaN
#include <math.h>
__attribute__((target("fma"))) double leg(double c, double a) {
    if (!(0 <= a && a <= c && c <= 100)) return 0;
    return sqrt(c * c - a * a); // never-safe: invalid
}
