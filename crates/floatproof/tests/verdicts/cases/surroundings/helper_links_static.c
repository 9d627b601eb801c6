// A helper shows a static to a stub, and hides it again.
// floatproof flags: --kinds divide-by-zero
struct job {
    double *out;
};
void run(void);
static double gain = 1;
static void tune(struct job *j) {
    j->out = &gain;
    run();
    j->out = 0;
}
double f(struct job *j) {
    tune(j);
    return 1 / gain; // never-safe: divide-by-zero
}
