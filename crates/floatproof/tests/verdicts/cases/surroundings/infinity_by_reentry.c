// A stub calls an entry with the allocation that it is given.
// floatproof flags: --kinds invalid
#include <math.h>
#include <stdlib.h>
struct range {
    double least;
};
void setup(struct range *);
void reset(struct range *r) { r->least = INFINITY; }
double f(void) {
    struct range *r = calloc(1, sizeof *r);
    if (!r) return 0;
    setup(r);
    return r->least * 0; // never-safe: invalid
}
