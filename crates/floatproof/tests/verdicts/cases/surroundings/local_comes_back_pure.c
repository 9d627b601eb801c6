// A stub that keeps nothing may still give a pointer that it finds behind its argument.
// floatproof flags: --kinds divide-by-zero --trust stubs
struct context { double *buffer; };
double *get(struct context *);
void get_into(struct context *, double **);
double by_result(void) {
    double x;
    struct context c = {&x};
    double *p = get(&c);
    x = 1, *p = 0;
    return 1 / x; // never-safe: divide-by-zero
}
double by_parameter(void) {
    double x, *p = 0;
    struct context c = {&x};
    get_into(&c, &p);
    x = 1, *p = 0;
    return 1 / x; // never-safe: divide-by-zero
}
