// The C library's stubs keep their promises.
// floatproof flags: --kinds divide-by-zero
// expect-others-safe
#include <stdio.h>
#include <stdlib.h>
double f(void) { return 1 / (1 - drand48()); }
double g(void) { return 1 / drand48(); } // never-safe: divide-by-zero
double h(FILE *file) { char b[4]; return 1.0 / (5 - fread(b, 1, 4, file)); }
double i(FILE *file) { char b[4]; return 1.0 / (4 - fread(b, 1, 4, file)); } // never-safe: divide-by-zero
