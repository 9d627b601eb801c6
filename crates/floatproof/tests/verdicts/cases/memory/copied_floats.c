// Copied floats are finite only while they are whole.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <string.h>
static float kept[4];
float shifted(float *p) { char b[12]; memcpy(b + 1, p, 8); return *(float *)(b + 4) * 0; } // never-safe: invalid
float halved(double *p) { float f[2]; memcpy(f, p, 8); return f[0] * 0; } // never-safe: invalid
float cut(float *p, unsigned n) { float f[2] = { 3e38f, 3e38f }; memcpy(f, p, n & 7); return f[0] * 0; } // never-safe: invalid
float twice(float *p) { float f[2], g; memcpy(f, p, 8); memcpy(&g, (char *)f + 2, 4); return g * 0; } // never-safe: invalid
void keep(float *p, unsigned n) { memcpy(kept, p, 4 * (n & 3)); }
float later(void) { return kept[1] * 0; }
