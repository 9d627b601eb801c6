// A handler of a signal is checked with the entry that registers it.
#include <signal.h>
static int ticks;
static volatile double rate;
static void report(int number) {
    rate = 1.0 / ticks; // never-safe: divide-by-zero
}
void start(void) { signal(SIGINT, report); }
