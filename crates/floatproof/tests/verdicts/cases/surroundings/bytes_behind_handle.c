// An untyped handle leads to the bytes of a file.
// floatproof flags: --kinds invalid
#include <stdio.h>
#include <stdlib.h>
void *load(FILE *f) {
    double *p = malloc(80);
    return p && fread(p, 8, 10, f) == 10 ? p : 0;
}
double use(const void *h) {
    const double *p = h;
    return *p * 0; // never-safe: invalid
}
