// Real run: use(make(1));
// floatproof flags: --kinds invalid
#include <stdlib.h>
#include <string.h>
static const double table[2] = {__builtin_inf(), 1};
double *make(int n) { double *p = malloc(16); return p && n >= 1 && n <= 2 ? memcpy(p, table, n * 8) : 0; }
double use(const double *p) { return *p * 0; } // never-safe: invalid
