// expect-all-safe by ranges
// floatproof flags: --kinds default
// One entry sets the coefficients from a range and clears the state; the others filter.
#include <math.h>
static float clamp(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
static struct lowpass { float b0, a1, a2, z1, z2; } filter;
static int made;
static void init(struct lowpass *f, float cutoff) {
    float k = tanf(3.1415927f * clamp(cutoff, 20, 200) / 1000), scale = 1 / (1 + 1.4142135f * k + k * k);
    *f = (struct lowpass){k * k * scale, 2 * (k * k - 1) * scale, (1 - 1.4142135f * k + k * k) * scale};
}
static float step(struct lowpass *f, float x) {
    float w = clamp(x, -2000, 2000) - f->a1 * f->z1 - f->a2 * f->z2;
    float y = f->b0 * (w + 2 * f->z1 + f->z2);
    f->z2 = f->z1;
    f->z1 = w;
    return y;
}
void make(float cutoff) { init(&filter, cutoff); made = 1; }
float sample(float x) { return made ? step(&filter, x) : 0; }
void block(const short *in, float *restrict out, int n) {
    float z1 = filter.z1, z2 = filter.z2;
    for (int i = 0; made && i < n; i++) {
        float w = in[i] - filter.a1 * z1 - filter.a2 * z2;
        out[i] = filter.b0 * (w + 2 * z1 + z2);
        z2 = z1;
        z1 = w;
    }
    filter.z1 = z1;
    filter.z2 = z2;
}
