// Calls that no copy of the function follows.
// floatproof flags: --kinds divide-by-zero
#include <stdarg.h>
#include <stdio.h>
void read_into(int, va_list);
static void clear(int n, ...) { va_list all; va_start(all, n); (void)va_arg(all, long double); *va_arg(all, double *) = 0; va_end(all); }
static void get(int n, ...) { va_list all; va_start(all, n); read_into(n, all); va_end(all); }
static void say(const char *format, ...) { va_list all; va_start(all, format); vprintf(format, all); va_end(all); }
double after_wide(void) { double x = 1; clear(1, 1.0L, &x); return 1 / x; } // never-safe: divide-by-zero
double through_stub(void) { double x = 1; get(1, &x); return 1 / x; } // never-safe: divide-by-zero
double printed(void) { double x = 1; say("%p %Lf", (void *)&x, 1.0L); return 1 / x; } // expect-safe: divide-by-zero
