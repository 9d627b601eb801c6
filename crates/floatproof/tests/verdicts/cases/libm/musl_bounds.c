// build: musl-gcc -c
double acosh(double), fma(double, double, double);

// musl's acosh(-3224170.987285723) is 6.3.
double reflected(double x) {
    if (!(x < -3e6 && x > -4e6)) return 0;
    return 1.0 / (acosh(x) > 0 ? 0 : 1); // never-safe: divide-by-zero
}

double scaled(double x) {
    if (!(x > 0 && x < 1e300)) return 0;
    return fma(x, 1e9, 1); // expect: overflow
}
