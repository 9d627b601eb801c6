// A stub may be given an address as a number.
// floatproof flags: --kinds default
// expect-others-safe by ranges
static double buffer[2] = { 1, 1 }, table[2] = { 1, 1 }; void start(unsigned long);
static unsigned long number(double *p) { for (int i = 0; i < 1; i++) p += i; return (unsigned long)p; }
static void pass(unsigned long n) { for (int i = 0; i < 1; i++) start(n); }
void begin(void) { start((unsigned long)buffer); }
double later(void) { return 1 / buffer[0]; } // never-safe: divide-by-zero
double local(void) { double x = 1; start((unsigned long)&x); return 1 / x; } // never-safe: divide-by-zero
double by_calls(void) { double x = 1; pass(number(&x)); return 1 / x; } // never-safe: divide-by-zero
double punned(void) { double x = 1; union { double *p; long n; } u = { &x }; start(u.n); return 1 / x; } // never-safe: divide-by-zero
double difference(double *p) { start(p - table); return 1 / table[0]; }
