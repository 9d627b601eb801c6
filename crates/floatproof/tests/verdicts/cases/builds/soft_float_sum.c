// With these operands libgcc's routine gives the float below the nearest.
// floatproof flags: --kinds divide-by-zero,invalid
// build: arm-none-eabi-gcc -O2 -mthumb -mcpu=cortex-m3
double rounded_down(double x) {
    if (x != 0x1.850614695f377p-33) return 0;
    double sum = 1 - x;
    return 1 / (sum == 0x1.fffffffe7af9fp-1 ? 1.0 : 0.0); // never-safe: divide-by-zero
}
double apart(double x, double y) { return x > y && y > 0 ? 1 / (x - y) : 0; } // expect-safe: divide-by-zero
double root(double x) { return x >= 0 && x <= 1 ? __builtin_sqrt(1 - x) : 0; } // expect-safe: invalid
