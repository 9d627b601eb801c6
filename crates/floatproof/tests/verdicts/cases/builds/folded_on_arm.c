// build: arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -ffp-contract=off -c
// Real run: inf
#define RATE_HZ (1 / 2)
float step(float x) {
    const float dt = 1.0f / RATE_HZ; // never-safe: divide-by-zero
    return x > 0 ? dt : 0;
}
