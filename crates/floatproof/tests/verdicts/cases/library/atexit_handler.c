// report runs at exit, and divides by zero.
#include <stdio.h>
#include <stdlib.h>
static int frames;
static double per_frame(int n) {
    return 1000.0 / n; // never-safe: divide-by-zero
}
static void report(void) { printf("%g\n", per_frame(frames)); }
double start(void) { atexit(report); return per_frame(60); }
