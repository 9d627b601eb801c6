// build: arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -ffp-contract=off -c
// Real run: with newlib 3.3 on a Cortex-M4, grow(0x1.ffffeep-1f, 0x1.05271ap+27f) is inf. The true value is below 2e36.
float powf(float, float);
float grow(float r, float n) {
    if (!(r >= 0.9999994f && r <= 1 && n >= 0 && n <= 1.4e8f)) return 0;
    return powf(r, -n); // never-safe: overflow
}
