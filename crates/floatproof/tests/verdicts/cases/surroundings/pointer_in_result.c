// A stub may put a pointer to its argument into memory that has no declared type.
// floatproof flags: --kinds default --trust separate,stubs
#include <stdlib.h>
typedef struct { long count; double *data; void *block; } View;
View view_of(double *data, long count);
void attach(void *view, double *data);
double in_temporary(void) {
    double a[1], *p = view_of(a, 1).data;
    a[0] = 1; p[0] = 0;
    return 1 / a[0]; // never-safe: divide-by-zero
}
double in_allocation(void) {
    double a[1];
    View *view = calloc(1, sizeof *view);
    attach(view, a);
    a[0] = 1; view->data[0] = 0;
    return 1 / a[0]; // never-safe: divide-by-zero
}
double of_parameter(double *a) {
    double *p = view_of(a, 1).data;
    a[0] = 1; p[0] = 0;
    return 1 / a[0]; // never-safe: divide-by-zero
}
