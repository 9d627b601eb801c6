// Callers can call what is in an external table, though the code uses that too.
// floatproof flags: --kinds divide-by-zero
static double recip(double x) { return 1 / x; } // never-safe: divide-by-zero
struct ops {
    double (*f)(double);
};
const struct ops o = {recip};
double h(void) { return o.f(2); }
