// Real runs: limit_of(&defaults), first(limits()) and least(&record) give NaN
#include <math.h>
struct range { double limit, gain; };
const struct range defaults = { INFINITY, 1 };
double limit_of(const struct range *r) { return r->limit * 0; } // never-safe: invalid
double gain_of(const struct range *r) { return r->gain * 0; } // expect-safe: invalid

static const float table[2] = { INFINITY, 1 };
const float *limits(void) { return table; }
float first(const float *v) { return v[0] * 0; } // never-safe: invalid

struct best { long double so_far; };
struct best record = { INFINITY };
long double least(const struct best *b) { return b->so_far * 0; } // never-safe: invalid
