// A helper stores the address of a local in input memory, and then calls a stub.
// floatproof flags: --kinds divide-by-zero
struct job {
    double *out;
};
void run(void);
static void submit(struct job *j, double *out) {
    j->out = out;
    run();
}
double f(struct job *j) {
    double x = 1;
    submit(j, &x);
    return 1 / x; // never-safe: divide-by-zero
}
