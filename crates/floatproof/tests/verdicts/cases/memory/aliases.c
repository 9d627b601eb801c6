// Two pointers may be one.
// floatproof flags: --kinds default
// expect-others-safe by ranges
static double both(double *a, double *b) { for (int i = 0; i < 2; i++) { *a = 1; *b = 0; } return *a; }
double apart(void) { double x, y; return 1 / both(&x, &y); }
double same(void) { double x; return 1 / both(&x, &x); } // never-safe: divide-by-zero
