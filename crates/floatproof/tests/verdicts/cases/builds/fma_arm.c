// floatproof flags: -- --target=thumbv7em-none-eabihf -mcpu=cortex-m7 -mfloat-abi=hard
// Real run: leg(0.1f, 0.1f) gives NaN where the product is fused
float sqrtf(float);
float leg(float c, float a) {
    if (!(0 <= a && a <= c && c <= 100)) return 0;
    return sqrtf(c * c - a * a); // never-safe: invalid
}
