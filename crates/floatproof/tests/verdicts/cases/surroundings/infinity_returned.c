// A caller keeps the struct that it gets, and passes it back.
#include <math.h>
struct range { double least, most; };
struct range empty(void) { return (struct range){ INFINITY, -INFINITY }; }
double middle(const struct range *range) { return range->least / 2 + range->most / 2; } // never-safe: invalid
