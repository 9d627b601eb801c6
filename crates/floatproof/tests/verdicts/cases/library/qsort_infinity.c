// spread() gives NaN: qsort only moves the infinities; there is no input.
#include <math.h>
#include <stdlib.h>
static int compare(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}
double spread(void) {
    double cost[3] = {INFINITY, INFINITY, 1};
    qsort(cost, 3, sizeof *cost, compare);
    return cost[2] / 2 - cost[1] / 2; // never-safe: invalid
}
