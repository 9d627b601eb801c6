// Real run: go() calls use() with the pointer that keep() was given
// floatproof flags: --kinds invalid
void keep(double *), go(void);
void f(void) { double x = 0; keep(&x); x = __builtin_inf(); go(); }
double use(const double *p) { return *p * 0; } // never-safe: invalid
