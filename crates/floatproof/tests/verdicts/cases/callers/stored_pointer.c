// Callers can call a static function that is stored in their struct.
// floatproof flags: --kinds divide-by-zero
static double recip(double x) { return 1 / x; } // never-safe: divide-by-zero
struct ops {
    double (*f)(double);
};
void init(struct ops *o) { o->f = recip; }
double h(void) { return recip(2); }
