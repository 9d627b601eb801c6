// An unknown pointer may call any function that fits with anything.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <math.h>
struct node { double (*step)(struct node *, double); float (*last)(float); };
static struct node *kept;
#define STEP(name) static double name(struct node *n, double x) { return n->step(n, x > 0 && x < 9 ? sqrt(x) : 0); }
STEP(a) STEP(b) STEP(c)
static double d(struct node *n, double x) { return x * 0; } // never-safe: invalid
static double e(struct node *n, double x) { return n->last(0); }
#define LAST(name) static float name(float x) { return 0; }
LAST(p) LAST(q) LAST(r) LAST(s)
static float t(float x) { return x * 0; } // never-safe: invalid
static const struct node kinds[] = { { a, p }, { b, q }, { c, r }, { d, s }, { e, t } };
void keep(struct node *n, unsigned kind) { *n = kinds[kind % 5]; kept = n; }
double run(void) { return kept->step(kept, INFINITY) * 0; } // never-safe: invalid
