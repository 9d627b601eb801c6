// The address of a static is stored in an allocation that a stub has kept.
// floatproof flags: --kinds divide-by-zero
#include <stdlib.h>
struct param {
    double *value;
};
void enrol(struct param *);
static double gain = 1;
void init(void) {
    struct param *p = malloc(sizeof *p);
    if (!p) return;
    enrol(p);
    p->value = &gain;
}
double f(void) { return 1 / gain; } // never-safe: divide-by-zero
