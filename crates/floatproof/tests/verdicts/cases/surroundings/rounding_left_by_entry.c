// Real run: begin(); gap(1e-30) gives NaN
#include <fenv.h>
#include <math.h>
void begin(void) { fesetround(FE_UPWARD); }
double gap(double x) {
    if (x < 0 || x > 1e-20) return 0;
    return asin(1 + x); // never-safe: invalid
}
