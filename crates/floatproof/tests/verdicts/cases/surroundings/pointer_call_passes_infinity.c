// Real run: init(&o); run(&o) gives NaN, and so does sort()
#include <math.h>
struct ops { double (*f)(double, double); };
static double own(double x, double y) {
    volatile double product = y * 0; // expect-safe: invalid
    return x * 0; // never-safe: invalid
}
void init(struct ops *o) { o->f = own; }
double run(struct ops *o) { return o->f(INFINITY, 1); }

float half(float x) { return x - x / 2; } // never-safe: invalid
float at_infinity(float (*f)(float)) { return f(INFINITY); }

struct item { long double key; };
void each(struct item *items, int (*visit)(struct item *));
static int visit(struct item *item) { return item->key * 0 > 0; } // never-safe: invalid
void sort(void) {
    struct item items[1] = { { 0 } };
    items[0].key = INFINITY;
    each(items, visit);
}
