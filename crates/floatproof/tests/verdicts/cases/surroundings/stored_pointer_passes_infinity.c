// Real run: set(handler); fire();
// floatproof flags: --kinds invalid
static double (*callback)(double);
void set(double (*f)(double)) { callback = f; }
void fire(void) { if (callback) callback(__builtin_inf()); }
double handler(double x) { return x * 0; } // never-safe: invalid
