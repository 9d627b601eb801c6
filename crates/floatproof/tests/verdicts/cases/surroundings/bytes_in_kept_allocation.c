// One call reads a file into an allocation, and another hands that out.
// floatproof flags: --kinds invalid
#include <stdio.h>
#include <stdlib.h>
static double *kept;
void load(FILE *f) {
    double *p = malloc(80);
    if (p && fread(p, 8, 10, f) == 10) kept = p;
}
double *get(void) { return kept; }
double use(const double *p) { return *p * 0; } // never-safe: invalid
