// A stub finds a local in a global, after a write through a kept pointer.
// floatproof flags: --kinds divide-by-zero
#include <stdlib.h>
void enrol(double *), *fetch(void);
extern double *current;
void run(void);
static int *counts;
void init(void) { counts = calloc(4, 4); }
double f(void) {
    double x;
    current = &x;
    counts[0]++;
    double *p = fetch();
    x = 1;
    *p = 0;
    return 1 / x; // never-safe: divide-by-zero
}
