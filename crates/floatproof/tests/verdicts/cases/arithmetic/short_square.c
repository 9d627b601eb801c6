// A short integer times itself is a square.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <math.h>
float f(const short *p, int i) { return sqrtf((float)p[i] * p[i]); }
