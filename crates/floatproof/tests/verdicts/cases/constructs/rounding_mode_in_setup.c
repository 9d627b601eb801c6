// Nothing is proved after a change of the rounding mode.
// floatproof flags: --kinds overflow --setup start --function next --without search
// expect-others-safe
#include <fenv.h>
void start(void) { fesetround(FE_UPWARD); }
double next(double x) { return x + 1; } // never-safe: overflow
