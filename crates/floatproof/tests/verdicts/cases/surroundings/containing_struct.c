// A pointer to a struct may lead into a larger one.
// floatproof flags: --kinds divide-by-zero
#include <stddef.h>
struct base { int kind; };
struct derived { struct base base; double x; };
struct node { struct node *next; };
struct item { double weight; struct node node; };
struct stretched { long count; double v[1]; };

double written(struct base *b, double *q) {
    *q = 1, ((struct derived *)b)->x = 0;
    return 1 / *q; // expect-safe-if: divide-by-zero
}
double read(struct base *b, double *q) {
    ((struct derived *)b)->x = 1, *q = 0;
    return 1 / ((struct derived *)b)->x; // expect-safe-if: divide-by-zero
}
double container_of(struct node *n, struct item *i) {
    i->weight = 1, ((struct item *)((char *)n - offsetof(struct item, node)))->weight = 0;
    return 1 / i->weight; // expect-safe-if: divide-by-zero
}
double past_the_end(struct stretched *s, double *q) {
    s->v[1] = 1, *q = 0;
    return 1 / s->v[1]; // expect-safe-if: divide-by-zero
}
double own_members(struct base *b, double *q) {
    *q = 1, b->kind = 0;
    return 1 / *q; // expect-safe: divide-by-zero
}
