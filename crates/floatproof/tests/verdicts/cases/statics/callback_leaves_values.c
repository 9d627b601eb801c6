// A callback may leave any number and the address of a static.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <math.h>
struct job { double value, *out; }; void run(void (*)(struct job *), struct job *);
static double gain = 1;
static void fail(struct job *job) { job->value = *job->out = INFINITY; }
double value(struct job *job) { run(fail, job); return job->value * 0; } // never-safe: invalid
double out(struct job *job) { run(fail, job); return *job->out * 0; } // never-safe: invalid
double other(struct job *job) { gain = 2; run(fail, job); *job->out = 0; return 1 / gain; }
