// floatproof flags: -- -O2 -ffast-math
// Real run: inverse(1e-20f) gives inf: the square is flushed to zero
float inverse(float x) {
    if (x < 1e-20f || x > 1) return 0;
    volatile float square = x * x;
    return 1e-10f / square; // expect-safe-if: divide-by-zero
}
