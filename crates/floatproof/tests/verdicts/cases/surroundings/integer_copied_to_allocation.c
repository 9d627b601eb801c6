// An integer is copied into an allocation of floats.
// floatproof flags: --kinds invalid
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
double *decode(const uint64_t *b) {
    double *p = malloc(8);
    uint64_t u = __builtin_bswap64(*b);
    if (p) memcpy(p, &u, 8);
    return p;
}
double use(const double *p) { return *p * 0; } // never-safe: invalid
