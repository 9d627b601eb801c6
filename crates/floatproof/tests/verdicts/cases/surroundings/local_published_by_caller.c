// The stub finds the local through memory that the helper knows nothing of.
// floatproof flags: --kinds divide-by-zero
struct holder { double *p; };
static double *registered;
void stub(void);
void clear(void) { if (registered) *registered = 0; }
static double first(double *p) { *p = 1; stub(); return 1 / *p; } // never-safe: divide-by-zero
static double second(double *p) { *p = 1; stub(); return 1 / *p; } // never-safe: divide-by-zero
double in_input(struct holder *s) { double x; s->p = &x; double r = first(&x); s->p = 0; return r; }
double in_static(void) { double x; registered = &x; double r = second(&x); registered = 0; return r; }
