// A callee stores the address of a local through a kept pointer.
// floatproof flags: --kinds divide-by-zero
struct job {
    double *out;
};
static struct job *job;
void run(void);
void attach(struct job *j) { job = j; }
static void bind(double *p) { job->out = p; }
static double step(double *p) {
    *p = 1;
    run();
    return 1 / *p; // never-safe: divide-by-zero
}
double f(void) {
    double x;
    bind(&x);
    return step(&x);
}
