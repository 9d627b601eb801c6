// floatproof flags: -- -fopenmp
#include <omp.h>
double by_threads(void) {
    int count = 0;
#pragma omp parallel
    {
#pragma omp atomic
        count++;
    }
    return 1.0 / (count - 4); // never-safe: divide-by-zero
}
void halve(double *v, int n) {
#pragma omp parallel for schedule(static)
    for (int i = 0; i < n; i++) v[i] = 1 / (i + 1.0); // expect-safe: divide-by-zero
}
