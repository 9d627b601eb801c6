// The fraction of a position in a table is exact, so the result lies between two entries.
#include <math.h>
static const double table[600] = { -1, 1, -1, 1 };
double lookup(double at) {
    if (!(at >= 0 && at < 598)) return 0;
    int index = at;
    double value = table[index] + (at - index) * (table[index + 1] - table[index]);
    return acos(value / 1.001); // expect-safe: invalid
}
