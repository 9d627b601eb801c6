// Only this file knows the struct, and only it allocates one.
#include <stdlib.h>
struct gauge { double span; };
struct gauge *gauge_open(double span) {
    if (!(span >= 1 && span <= 100)) return NULL;
    struct gauge *g = malloc(sizeof *g);
    if (g) g->span = span;
    return g;
}
double gauge_step(const struct gauge *g) {
    return 1 / g->span; // expect-safe: divide-by-zero
}
void gauge_close(struct gauge *g) { free(g); }
