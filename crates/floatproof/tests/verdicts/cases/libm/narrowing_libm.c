// Real run: ratio(1, 0) gives inf.
#define _GNU_SOURCE
#include <math.h>
float ratio(double a, double b) {
    return fdiv(a, b) * 0; // never-safe: invalid
}
