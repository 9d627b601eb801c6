// An allocation with an infinity is stored through a kept pointer.
// floatproof flags: --kinds invalid
#include <math.h>
#include <stdlib.h>
struct pool {
    double *slot;
};
static struct pool *pool;
void init(struct pool *p) { pool = p; }
void add(void) {
    double *p = malloc(8);
    if (p) *p = INFINITY, pool->slot = p;
}
double use(const double *p) { return *p * 0; } // never-safe: invalid
