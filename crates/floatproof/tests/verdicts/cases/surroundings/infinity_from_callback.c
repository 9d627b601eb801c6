// The stub may call `reset` with the same pointer, and a caller may give it the address of `level`.
#include <math.h>
void poll_sensors(void);
double level = 1;
void reset(double *least) { *least = INFINITY; }
double step(double *least) {
    *least = 2;
    poll_sensors();
    return *least * 0; // never-safe: invalid
}
double muted(void) { return level * 0; } // never-safe: invalid
