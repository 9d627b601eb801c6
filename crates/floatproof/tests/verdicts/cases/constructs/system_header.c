// Each call of a function in a header of the system has checks of its own, at the user's line.
#include <tgmath.h>
double first(double x) {
    return sqrt(x); // expect: invalid
}
double second(double x) {
    return sqrt(fabs(x)); // expect-safe: invalid
}
