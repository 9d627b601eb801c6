// Constructors run by priority and may take arguments.
// floatproof flags: --kinds divide-by-zero
// expect-others-safe
static double a = 1, b = 0, c = 1;
__attribute__((constructor(102))) static void late(void) { a = 0; b = 1; }
__attribute__((constructor(101))) static void early(void) { a = 1; b = 0; }
__attribute__((constructor)) static void counted(int count, char **words) { c = count - 1; }
double f(void) { return 1 / a; } // never-safe: divide-by-zero
double g(void) { return 1 / b; }
double h(void) { return 1 / c; } // never-safe: divide-by-zero
