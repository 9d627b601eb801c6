// A flag that can change alone guards nothing.
// floatproof flags: --kinds default
// expect-others-safe by ranges
static int ready; void force(int n) { if (n) ready = n; }
static float scale;
void calibrate(void) { ready = 1; scale = 2; }
float scaled(short x) { return ready ? x / scale : 0; } // never-safe: divide-by-zero
