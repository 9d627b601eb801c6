// A stub may write what it can see.
// floatproof flags: --kinds default
// expect-others-safe by ranges
double shared; static double own = 1;
void poll(void); void fill(double *);
static void wait(void) { for (int i = 0; i < 3; i++) poll(); }
double f(void) {
    double local = 1, given = 1;
    if (shared < 1) return 0;
    wait();
    fill(&given);
    double a = 1 / own, b = 1 / local;
    double c = 1 / given; // never-safe: divide-by-zero
    return 1 / shared; // never-safe: divide-by-zero
}
