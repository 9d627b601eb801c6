// A file is read through a pointer that an earlier call has kept.
// floatproof flags: --kinds invalid
#include <stdio.h>
static double *kept;
void set(double *p) { kept = p; }
int load(FILE *f) { return fread(kept, 8, 10, f); }
double use(const double *p) { return *p * 0; } // never-safe: invalid
