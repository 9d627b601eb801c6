// expect-all-safe by ranges
// floatproof flags: --kinds default
// A quaternion that is normalised in every call.
#include <math.h>
static float clamp(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
static float a = 1, b, c, d;
float attitude_step(float p, float q, float r) {
    const float h = 0.0005f;
    p = clamp(p, -35, 35);
    q = clamp(q, -35, 35);
    r = clamp(r, -35, 35);
    float na = a + h * (-b * p - c * q - d * r);
    float nb = b + h * (a * p + c * r - d * q);
    float nc = c + h * (a * q + d * p - b * r);
    float nd = d + h * (a * r + b * q - c * p);
    float k = 1.0f / sqrtf(na * na + nb * nb + nc * nc + nd * nd);
    a = na * k;
    b = nb * k;
    c = nc * k;
    d = nd * k;
    return a;
}
