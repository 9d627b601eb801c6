// The address of a static is stored in an argument that a stub has seen.
// floatproof flags: --kinds divide-by-zero
struct param {
    double *value;
};
void clear(struct param *);
static double gain = 1;
void describe(struct param *restrict p) {
    clear(p);
    p->value = &gain;
}
double f(void) { return 1 / gain; } // never-safe: divide-by-zero
