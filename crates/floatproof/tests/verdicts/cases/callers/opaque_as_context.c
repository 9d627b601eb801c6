// A function changes an opaque struct that it gets as `void *`.
// floatproof flags: --kinds divide-by-zero
#include <stdlib.h>
struct pid {
    double k;
};
struct pid *pid_new(void) {
    struct pid *p = malloc(sizeof *p);
    if (p) p->k = 1;
    return p;
}
void pid_on_value(void *ctx, double v) { ((struct pid *)ctx)->k = v; }
double pid_inv(struct pid *p) { return 1 / p->k; } // never-safe: divide-by-zero
