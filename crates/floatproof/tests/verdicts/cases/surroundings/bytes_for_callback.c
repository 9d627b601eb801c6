// A stub calls back with an allocation that holds the bytes of a file.
// floatproof flags: --kinds invalid
#include <stdio.h>
#include <stdlib.h>
void each(double (*)(const double *), const double *);
static double use(const double *p) { return *p * 0; } // never-safe: invalid
void load(FILE *f) {
    double *b = malloc(80);
    if (b && fread(b, 8, 10, f) == 10) each(use, b);
    free(b);
}
