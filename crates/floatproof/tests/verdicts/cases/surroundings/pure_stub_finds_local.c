// A pure function gives back a local whose address is in a global.
// floatproof flags: --kinds divide-by-zero
extern double *current;
__attribute__((pure)) double *get(void);
double f(void) {
    double x;
    current = &x;
    double *p = get();
    x = 1;
    *p = 0;
    return 1 / x; // never-safe: divide-by-zero
}
