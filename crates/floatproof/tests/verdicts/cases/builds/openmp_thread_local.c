// Real run: the other threads have their own k, which is zero
// floatproof flags: --kinds divide-by-zero -- -fopenmp
static _Thread_local double k;
void f(double *restrict out) {
    k = 1;
#pragma omp parallel for
    for (int i = 0; i < 8; i++) out[i] = 1 / k; // never-safe: divide-by-zero
}
