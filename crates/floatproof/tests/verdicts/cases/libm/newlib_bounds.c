// build: arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -ffp-contract=off -c
float powf(float, float), sinf(float), fdimf(float, float), fmaf(float, float, float), sqrtf(float);
double tgamma(double), fma(double, double, double);

float gain(float x) {
    if (!(x >= 0 && x <= 100)) return 0;
    return 1 / (1 + powf(x, 2.2f)); // expect-safe: divide-by-zero by ranges and symbolic
}

float wave(float x) {
    return sqrtf(1 + sinf(x)); // expect-safe: invalid by ranges and symbolic
}

// newlib's tgamma has a pole where the standard has a domain error.
double at_pole(double x) {
    if (x != -2) return 0;
    return tgamma(x); // never-safe: divide-by-zero
}

// newlib's fdim of any infinity is infinite.
float excess(void) {
    return fdimf(-__builtin_inff(), 0) * 0; // never-safe: invalid
}

// Fused, this is the product's rounding error, which is not zero.
double residual(void) {
    double x = 1 + 0x1p-30;
    return 1 / fma(x, x, -(x * x)); // never-safe: divide-by-zero
}

float norm(float x, float y) {
    if (!(x > -9 && x < 9 && y > 0 && y < 9)) return 0;
    return fmaf(x, y, 100); // expect-safe: overflow by ranges and symbolic
}
