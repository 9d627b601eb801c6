// Recursion is followed to any depth.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <math.h>
static double up(int n) { return n ? 2 * up(n - 1) : 1; } // never-safe: overflow
static double down(int n) { return n ? down(n - 1) / 2 : 1; }
static double odd(int n);
static double even(int n) { return n ? odd(n - 1) : 1; }
static double odd(int n) { return n > 50 ? even(n - 1) : 0; }
double f(int n) {
    double a = up(n), b = sqrt(down(n));
    return b / even(n); // never-safe: divide-by-zero
}
