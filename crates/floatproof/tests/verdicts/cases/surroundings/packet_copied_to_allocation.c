// The same number of bytes is always copied into an allocation of floats.
// floatproof flags: --kinds invalid
#include <stdlib.h>
#include <string.h>
double *decode(const unsigned char *b) {
    double *p = malloc(32);
    if (p) memcpy(p, b, 32);
    return p;
}
double use(const double *p) { return *p * 0; } // never-safe: invalid
