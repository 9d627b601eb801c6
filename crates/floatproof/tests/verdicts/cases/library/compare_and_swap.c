// With one thread, only a weak compare-and-swap can fail on equal values.
#include <stdatomic.h>
double strong(void) {
    atomic_int value = 0;
    int expected = 0;
    atomic_compare_exchange_strong(&value, &expected, 4);
    return 1.0 / value; // expect-safe: divide-by-zero
}
double weak(void) {
    atomic_int value = 0;
    int expected = 0;
    atomic_compare_exchange_weak(&value, &expected, 4);
    return 1.0 / value; // never-safe: divide-by-zero
}
