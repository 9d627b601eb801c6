// Unmodelled code may call what it is given.
// floatproof flags: --kinds divide-by-zero
// expect-others-safe
#include <stdarg.h>
typedef double Function(double);
static double extra(double x) { return 1 / x; } // never-safe: divide-by-zero
static double operand(double x) { return 1 / x; } // never-safe: divide-by-zero
static void run(int n, ...) { va_list all; va_start(all, n); va_arg(all, Function *)(0); }
double f(void) { run(1, extra); return extra(1); }
double g(void) { Function *p = operand; __asm__("nop" :: "r"(p)); return operand(1); }
