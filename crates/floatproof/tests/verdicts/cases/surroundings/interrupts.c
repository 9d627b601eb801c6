// A handler or a device writes volatile memory between two statements.
// floatproof flags: --kinds invalid,divide-by-zero
#include <math.h>
static volatile double reading = 1;
void on_overrange(void) { reading = INFINITY; }
double muted(void) {
    reading = 1;
    return reading * 0; // never-safe: invalid
}
void start_transfer(volatile int *busy);
double after_transfer(void) {
    volatile int busy;
    start_transfer(&busy);
    for (busy = 1; busy;) {}
    return 1.0 / busy; // never-safe: divide-by-zero
}
double unshared(void) {
    volatile double two[1];
    two[0] = 2;
    return 1 / two[0]; // expect-safe: divide-by-zero
}
