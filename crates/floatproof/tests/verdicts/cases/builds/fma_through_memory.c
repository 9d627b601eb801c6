// build: gcc -O2 -mfma -c
// GCC forwards the stored products, and inlines the difference.
#include <math.h>
struct squares { double big, small; };
void fill(struct squares *s, double c, double a) { s->big = c * c, s->small = a * a; }
double by_struct(double c, double a) {
    struct squares s;
    if (!(0 <= a && a <= c && c <= 100)) return 0;
    fill(&s, c, a);
    return sqrt(s.big - s.small); // never-safe: invalid
}
static double less(double a, double b) { return a - b; }
double by_argument(double c, double a) {
    if (!(0 <= a && a <= c && c <= 100)) return 0;
    return sqrt(less(c * c, a * a)); // never-safe: invalid
}
double by_power(double a) {
    if (!(0 <= a && a <= 100)) return 0;
    return 1 / (double)(pow(a, 2) - pow(a, 2) >= 0); // never-safe: divide-by-zero
}
static double plus(double a, double b) { return a + b; }
double norm(double x, double y) {
    if (!(fabs(x) <= 100 && fabs(y) <= 100)) return 0;
    return sqrt(plus(x * x, y * y)); // expect-safe: invalid by ranges
}
