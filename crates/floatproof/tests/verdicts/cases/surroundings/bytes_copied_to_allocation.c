// Bytes are copied into an allocation of floats, which a caller passes back.
// floatproof flags: --kinds invalid
#include <stdlib.h>
#include <string.h>
double *decode(const unsigned char *b, size_t n) {
    double *p = malloc(n);
    return p ? memcpy(p, b, n) : 0;
}
double use(const double *p) { return *p * 0; } // never-safe: invalid
