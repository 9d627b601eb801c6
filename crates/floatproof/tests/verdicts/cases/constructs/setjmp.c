// Setjmp reiterations again with the latest locals.
// floatproof flags: --kinds divide-by-zero
// expect-others-safe
#include <setjmp.h>
void jump(jmp_buf);
double f(void) {
    jmp_buf place;
    volatile double x = 1;
    if (setjmp(place)) return 1 / x; // never-safe: divide-by-zero
    x = 0;
    jump(place);
    return 0;
}
