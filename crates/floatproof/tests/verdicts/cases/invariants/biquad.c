// expect-all-safe by ranges
// floatproof flags: --kinds default
// A second-order low-pass in direct form II. Its poles have radius 0.70.
static float clamp(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
static float z1, z2;
float biquad_step(float x) {
    float w = clamp(x, -2000, 2000) + 1.3073f * z1 - 0.4918f * z2;
    float out = 0.0461f * (w + 2.0f * z1 + z2);
    z2 = z1;
    z1 = w;
    return out;
}
short biquad_to_dac(float x) { return (short)biquad_step(x); }
