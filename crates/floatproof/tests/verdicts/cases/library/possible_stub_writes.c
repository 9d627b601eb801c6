// None of these can raise.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct channel { char name[8]; double gain; };
double copied(void) {
    struct channel c = {"", 2};
    strcpy(c.name, "a");
    return 1 / c.gain; // never-raises: divide-by-zero
}
double printed(void) {
    struct channel c = {"", 2};
    snprintf(c.name, sizeof c.name, "a");
    return 1 / c.gain; // never-raises: divide-by-zero
}
static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
double sorted(void) {
    int v[2] = {2, 1};
    qsort(v, 2, sizeof *v, compare);
    return 1.0 / v[0]; // never-raises: divide-by-zero
}
