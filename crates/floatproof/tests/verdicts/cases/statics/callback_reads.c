// A callback sees statics as they are during the stub.
// floatproof flags: --kinds default
// expect-others-safe by ranges
static double gain = 1; void run(double (*)(void));
static double inverse(void) { return 1 / gain; } // never-safe: divide-by-zero
void f(void) { gain = 0; run(inverse); gain = 1; }
