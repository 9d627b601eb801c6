// floatproof flags: -- -fopenmp
// Real run: share() gives inf: the build defines _OPENMP
double share(void) {
    int others = 1;
#ifdef _OPENMP
    int omp_get_num_threads(void);
    others = omp_get_num_threads() - 1;
#endif
    return 1.0 / others; // never-safe: divide-by-zero
}
