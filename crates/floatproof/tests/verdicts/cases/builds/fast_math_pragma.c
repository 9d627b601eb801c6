#pragma GCC optimize("O3,finite-math-only")
double half(double x) {
    return x / 2; // expect-safe-if: overflow
}
