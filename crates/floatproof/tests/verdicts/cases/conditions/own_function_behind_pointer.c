// floatproof flags: --trust stubs
// Real run: init(&o); run(&o, 0) divides by zero. The condition speaks only of unknown functions.
struct ops { double (*f)(double); };
static double inverse(double x) { return 1 / x; } // never-safe: divide-by-zero
void init(struct ops *o) { o->f = inverse; }
double run(struct ops *o, double x) { return o->f(x); }
