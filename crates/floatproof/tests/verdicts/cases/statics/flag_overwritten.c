// A flag that can change alone guards nothing.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <string.h>
static int ready; void force(int n) { memset(&ready, n, 1); }
static float scale;
void calibrate(void) { ready = 1; scale = 2; }
float scaled(short x) { return ready ? x / scale : 0; } // never-safe: divide-by-zero
