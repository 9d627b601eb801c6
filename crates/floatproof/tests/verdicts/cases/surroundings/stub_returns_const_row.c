// Real run: width(2) gives NaN: the stub returns a row of the constant table
#include <math.h>
static const double limits[] = {10, INFINITY};
const double *first_above(const double *table, int n, double x);
double width(double x) {
    return *first_above(limits, 2, x) * 0; // never-safe: invalid
}
