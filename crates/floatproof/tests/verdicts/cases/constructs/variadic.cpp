// Variadic functions: a logger that only passes its arguments on, and one that reads them.
#include <cstdarg>
#include <cstdio>
static void trace(const char *format, ...) {
    va_list rest;
    va_start(rest, format);
    vprintf(format, rest);
    va_end(rest);
}
static double gain = 2;
double damp(double speed) {
    trace("damping %g\n", speed);
    return speed / gain; // expect-safe: divide-by-zero
}
static double total(int count, ...) {
    va_list rest;
    va_start(rest, count);
    double sum = 0;
    while (count--) sum += va_arg(rest, double);
    va_end(rest);
    return sum;
}
double share(double a) {
    return 1 / total(2, a, 3.0); // expect: divide-by-zero
}
static double second(const char *, ...);
double fifth() { return 1 / second("", 1, 5.0); } // expect-safe: divide-by-zero
static double second(const char *name, ...) {
    va_list rest, again;
    va_start(rest, name);
    va_copy(again, rest);
    va_arg(again, int);
    return va_arg(again, double);
}
// Callers elsewhere may pass anything.
double first(int count, ...) {
    va_list rest;
    va_start(rest, count);
    return 1 / va_arg(rest, double); // never-safe: divide-by-zero
}
