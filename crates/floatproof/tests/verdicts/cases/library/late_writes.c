// Library calls that write where it is least expected.
// floatproof flags: --kinds divide-by-zero
#include <stdio.h>
void random(double *out);
double counted(FILE *in) { int n = 1, v; return fscanf(in, "%n%d", &n, &v) == EOF ? 1.0 / n : 0; } // never-safe: divide-by-zero
double own_name(void) { double t = 1; random(&t); return 1 / t; } // never-safe: divide-by-zero
double flushed(void) {
    char text[8];
    FILE *out = fmemopen(text, 8, "w");
    if (!out) return 0;
    fputc(0, out), text[0] = 1, rewind(out);
    return 1.0 / text[0]; // never-safe: divide-by-zero
}
