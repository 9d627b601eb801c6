// Another thread sets the local, and an atomic pointer leads to a real variable.
// floatproof flags: --kinds divide-by-zero
#include <stdatomic.h>
void start(atomic_int *);
double local(void) {
    atomic_int n;
    start(&n);
    atomic_store_explicit(&n, 1, memory_order_relaxed);
    return 1.0 / atomic_load_explicit(&n, memory_order_relaxed); // never-safe: divide-by-zero
}
static double k;
static double *_Atomic place = &k;
double pointer(void) {
    k = 1;
    *atomic_load_explicit(&place, memory_order_relaxed) = 0;
    return 1 / k; // never-safe: divide-by-zero
}
