// A part of a vector is at most its length.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <math.h>
#define SMALL (fabsf(x) < 1e6f && fabsf(y) < 1e6f)
float divided(float x, float y) { float n = SMALL ? sqrtf(x * x + y * y + 1) : 0; return n > 1e-6f ? asinf(y / n) : 0; }
float scaled(float x, float y) { if (!SMALL) return 0; float n = sqrt(x * x + y * y); return n > 1e-6f ? acosf(x * (1 / n)) : 0; }
float library(float x, float y) { if (!SMALL) return 0; float n = hypotf(x, y); return n > 0 ? acosf(x / n) : 0; }
float tiny(float x, float y) { if (!SMALL) return 0; float n = sqrtf(x * x + y * y); return n > 0 ? asinf(x / n) : 0; } // never-safe: invalid
float less(float x, float y) { if (!SMALL || y < -1) return 0; float n = sqrtf(x * x + 1 + y); return n > 1 ? asinf(y / n) : 0; } // never-safe: invalid
float mixed(float x, float y) { if (!SMALL || x * x < 2) return 0; return asinf(x / sqrtf(x * x - 1)); } // never-safe: invalid
