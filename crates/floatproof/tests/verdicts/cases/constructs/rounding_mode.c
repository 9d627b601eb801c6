// Nothing is proved after a change of the rounding mode.
// floatproof flags: --kinds overflow
// expect-others-safe
#include <fenv.h>
static void upward(void) { fesetround(FE_UPWARD); }
static void further(void) { upward(); }
static double next(double x) { return x + 1; } // never-safe: overflow
double here(double x) { fesetround(FE_UPWARD); return x + 1; } // never-safe: overflow
double in_callee(double x) { fesetround(FE_UPWARD); return next(x); }
double in_caller(double x) { further(); return x + 1; } // never-safe: overflow
double given(double x, fenv_t *state) { fesetenv(state); return x + 1; } // never-safe: overflow
double pointer(double x) { int (*set)(int) = fesetround; set(FE_UPWARD); return x + 1; } // never-safe: overflow
