// A helper links a local to another one, which input memory leads to.
// floatproof flags: --kinds divide-by-zero
struct job {
    double *out;
};
struct queue {
    struct job *head;
};
void run(void);
static void submit(struct job *j, double *out) {
    j->out = out;
    run();
}
double f(struct queue *q) {
    struct job j = {0};
    double x = 1;
    q->head = &j;
    submit(&j, &x);
    q->head = 0;
    return 1 / x; // never-safe: divide-by-zero
}
