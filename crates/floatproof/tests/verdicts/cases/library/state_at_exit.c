// floatproof flags: --kinds divide-by-zero
#include <stdlib.h>
static double count = 1;
static volatile double shown;
static void summary(void) { shown = 1 / count; } // never-safe: divide-by-zero
static double inverse(double x) { return 1 / x; } // never-safe: divide-by-zero
__attribute__((destructor)) static void last(void) { shown = inverse(0); }
int main(int argc, char **argv) {
    atexit(summary);
    count = 0;
    if (argc > 1) exit(1);
    count = inverse(1);
}
