// A function that only an external table leads to has checks.
// floatproof flags: --kinds divide-by-zero
static double recip(double x) { return 1 / x; } // never-safe: divide-by-zero
struct ops {
    double (*f)(double);
};
const struct ops o = {recip};
double h(double x) { return x / 2; }
