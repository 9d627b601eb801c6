// build: gcc -O2 -c
double rate(void) {
#if !defined(__clang__) && __GNUC__ >= 5 && defined(__OPTIMIZE__)
    double period = 0;
#else
    double period = 1;
#endif
    return 1 / period; // expect: divide-by-zero
}
