// A stub without parameters stores the address of a global in input memory.
// floatproof flags: --kinds divide-by-zero
struct job {
    double *out;
};
void choose(void);
double level;
double f(struct job *j) {
    j->out = 0;
    choose();
    if (!j->out) return 0;
    level = 1;
    *j->out = 0;
    return 1 / level; // never-safe: divide-by-zero
}
