// The address of a local is stored through a pointer that a static keeps.
// floatproof flags: --kinds divide-by-zero
struct job {
    double *out;
};
static struct job *job;
void run(void);
void attach(struct job *j) { job = j; }
double f(void) {
    double x;
    job->out = &x;
    x = 1;
    run();
    return 1 / x; // never-safe: divide-by-zero
}
