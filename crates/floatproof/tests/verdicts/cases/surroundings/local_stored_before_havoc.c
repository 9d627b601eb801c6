// An unrelated write through a kept pointer does not hide where a local was stored.
// floatproof flags: --kinds divide-by-zero
#include <stdlib.h>
extern double *current;
void run(void);
static int *counts;
void init(void) { counts = calloc(4, 4); }
double f(void) {
    double x;
    current = &x;
    counts[0]++;
    x = 1;
    run();
    return 1 / x; // never-safe: divide-by-zero
}
