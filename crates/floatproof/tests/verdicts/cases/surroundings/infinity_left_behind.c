// What one call stores, a later one may be given: through a plain pointer, in the heap or by value.
#include <math.h>
#include <stdlib.h>
struct range { double least; };
void reset(struct range *range) { range->least = INFINITY; }
double member(const double *value) { return *value * 0; } // never-safe: invalid

struct peak { float most; };
struct peak *new_peak(void) {
    struct peak *peak = malloc(sizeof *peak);
    if (peak) peak->most = -INFINITY;
    return peak;
}
float allocated(const struct peak *peak) { return peak->most * 0; } // never-safe: invalid
