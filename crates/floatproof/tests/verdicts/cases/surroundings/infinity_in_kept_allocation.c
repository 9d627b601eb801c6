// Real run: make(); use(get());
// floatproof flags: --kinds invalid
#include <stdlib.h>
static double *kept;
void make(void) { double *p = malloc(8); if (p) *p = __builtin_inf(), kept = p; }
double *get(void) { return kept; }
double use(const double *p) { return *p * 0; } // never-safe: invalid
