// Real run: apply(&gain) gives inf
double gain = 2;
double apply(const double *wanted) {
    if (*wanted < 1) return 0;
    gain = 0;
    return 1 / *wanted; // never-safe: divide-by-zero
}
