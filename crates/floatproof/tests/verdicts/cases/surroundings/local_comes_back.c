// Outside code gives back the address of a local or an allocation that it has seen.
// floatproof flags: --kinds divide-by-zero
#include <stdlib.h>
struct context { double *buffer; };
double *get(struct context *), *fetch(void);
void keep(double *), put(int key, void *), *lookup(int key);
extern double *current;
double reached(void) {
    double x;
    struct context c = {&x};
    double *p = get(&c);
    x = 1, *p = 0;
    return 1 / x; // never-safe: divide-by-zero
}
double kept(void) {
    double x;
    keep(&x);
    double *p = fetch();
    x = 1, *p = 0;
    return 1 / x; // never-safe: divide-by-zero
}
static void clear(void) { *current = 0; }
double in_global(void) {
    double x;
    keep(&x);
    x = 1, clear();
    return 1 / x; // never-safe: divide-by-zero
}
double allocated(void) {
    double *x = malloc(8);
    if (!x) return 0;
    put(1, x);
    double *p = lookup(1);
    *x = 1, *p = 0;
    return 1 / *x; // never-safe: divide-by-zero
}
double read_again(void) {
    double x;
    keep(&x);
    double *p = fetch();
    if (*p == 0) return 0;
    x = 0;
    return 1 / *p; // never-safe: divide-by-zero
}
double never_seen(void) {
    double x[2] = {1, 1}, *p = fetch();
    *p = 0;
    return 1 / x[rand() & 1]; // expect-safe: divide-by-zero
}
