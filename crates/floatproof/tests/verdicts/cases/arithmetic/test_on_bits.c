// A test on the bits narrows the float.
// floatproof flags: --kinds default
// expect-others-safe by ranges
float f(float x) {
    union { float f; unsigned i; } u = { x };
    if ((u.i & 0x7fffffff) > 0x5f000000) return 0;
    return x * x;
}
