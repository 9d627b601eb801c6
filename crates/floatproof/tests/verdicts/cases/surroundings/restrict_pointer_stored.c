// A stub may write through a `restrict` pointer that the code has stored.
// floatproof flags: --kinds divide-by-zero
struct job {
    double *out;
};
void run(void);
double f(struct job *j, double *restrict p) {
    j->out = p;
    *p = 1;
    run();
    return 1 / *p; // never-safe: divide-by-zero
}
