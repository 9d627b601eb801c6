// A flag guards what is always written with it.
// floatproof flags: --kinds default
// expect-others-safe by ranges
static int ready, begun; static float scale, offset, table[4];
void calibrate(float s) { if (s > 0.1f && s < 10) { ready = 1; scale = s; if (s > 1) offset = s; } }
void reset(void) { ready = 0; }
float scaled(short x) { return ready ? x / scale : 0; }
float lazy(int i) { if (!begun) { begun = 1; for (int k = 0; k < 4; k++) table[k] = k + 1; } return 1 / table[i & 3]; }
float unguarded(short x) { return x / scale; } // never-safe: divide-by-zero
float sometimes(short x) { return ready ? x / offset : 0; } // never-safe: divide-by-zero
float other_flag(short x) { return begun ? x / scale : 0; } // never-safe: divide-by-zero
