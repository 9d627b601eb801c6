// Setup leaves all that it may have written.
// floatproof flags: --kinds default --setup setup
// expect-others-safe by ranges
#include <math.h>
#include <string.h>
static double table[4], gain; static volatile int pick;
void setup(void) { memset(table, 0, 32); table[pick & 3] = INFINITY; gain = 2; }
double f(void) { return table[1] * 0; } // never-safe: invalid
double g(void) { return 1 / gain; }
