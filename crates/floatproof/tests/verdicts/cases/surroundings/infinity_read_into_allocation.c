// Real run: use(load(file)), where the file holds an infinity
// floatproof flags: --kinds invalid
#include <stdio.h>
#include <stdlib.h>
double *load(FILE *file) { double *p = malloc(80); return p && fread(p, 8, 10, file) == 10 ? p : 0; }
double use(const double *p) { return *p * 0; } // never-safe: invalid
