// Real run: set(buffer); fill(1); use(buffer);
// floatproof flags: --kinds invalid
#include <string.h>
static const double table[2] = {__builtin_inf(), 1};
static double *kept;
void set(double *p) { kept = p; }
void fill(int n) { if (kept && n >= 1 && n <= 2) memcpy(kept, table, n * 8); }
double use(const double *p) { return *p * 0; } // never-safe: invalid
