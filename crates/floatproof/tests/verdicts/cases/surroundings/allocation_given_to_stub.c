// floatproof flags: --kinds invalid
#include <math.h>
#include <stdlib.h>
struct range { double least; };
void keep(struct range *);
void make(void) {
    struct range *made = malloc(sizeof *made);
    if (made) made->least = INFINITY, keep(made);
}
double muted(struct range *given) { return given->least * 0; } // never-safe: invalid
