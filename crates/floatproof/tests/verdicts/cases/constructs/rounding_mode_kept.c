// Setting the mode that was there changes nothing.
// floatproof flags: --kinds overflow
// expect-others-safe
#include <fenv.h>
double kept(double x) { fesetround(fegetround()); return x + 1; }
double held(double x) { fenv_t state; feholdexcept(&state); feupdateenv(&state); return x + 1; }
double elsewhere(double x) { return x + 1; }
