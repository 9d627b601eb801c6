// The caller's other threads run wherever this one synchronises.
// floatproof flags: --kinds divide-by-zero
#include <pthread.h>
#include <stdatomic.h>
static pthread_mutex_t lock;
static double gain = 1;
static atomic_int turn;
void mute(void) { pthread_mutex_lock(&lock); gain = 0; pthread_mutex_unlock(&lock); }
double two_regions(void) {
    pthread_mutex_lock(&lock); gain = 1; pthread_mutex_unlock(&lock);
    pthread_mutex_lock(&lock);
    double result = 1 / gain; // expect-safe-if: divide-by-zero
    pthread_mutex_unlock(&lock);
    return result;
}
double one_region(void) {
    pthread_mutex_lock(&lock);
    double result = gain > 0 ? 1 / gain : 0; // expect-safe: divide-by-zero
    pthread_mutex_unlock(&lock);
    return result;
}
double handed_over(double *p) {
    *p = 1, atomic_store(&turn, 1);
    while (atomic_load(&turn)) {}
    return 1 / *p; // expect-safe-if: divide-by-zero
}
