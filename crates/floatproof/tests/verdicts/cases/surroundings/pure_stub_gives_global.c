// floatproof flags: --kinds divide-by-zero
double gain;
double *setting(int number) __attribute__((const));
double cleared(void) {
    double *found = setting(1);
    gain = 1, *found = 0;
    return 1 / gain; // never-safe: divide-by-zero
}
