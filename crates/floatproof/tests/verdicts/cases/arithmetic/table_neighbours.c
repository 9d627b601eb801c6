// Neighbours in a table differ.
// floatproof flags: --kinds default
// expect-others-safe by ranges
static const float rising[5] = { 0, 10, 25, 60, 100 }, flat[5] = { 0, 10, 25, 25, 100 };
void f(float *p, const char *s, int n) { for (int k = 0; k < n; k++) { int i = s[k] & 3; p[k] = 1 / (rising[i + 1] - rising[i]); } }
void g(float *p, const char *s, int n) { for (int k = 0; k < n; k++) { int i = s[k] & 3; p[k] = 1 / (flat[i + 1] - flat[i]); } } // never-safe: divide-by-zero
