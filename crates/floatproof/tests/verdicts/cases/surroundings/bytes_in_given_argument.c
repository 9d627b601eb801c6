// Bytes are read into an argument that a stub has seen.
// floatproof flags: --kinds invalid
#include <stdio.h>
void prepare(double *);
void load(FILE *f, double *restrict out) {
    prepare(out);
    fread(out, 8, 10, f);
}
double use(const double *p) { return *p * 0; } // never-safe: invalid
