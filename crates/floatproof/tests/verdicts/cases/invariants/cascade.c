// expect-all-safe by ranges
// floatproof flags: --kinds default
// Three sections from a table, for each of three axes, with their state in an array of structs.
static float clamp(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
static const float table[3][5] = {
    {0.0379f, 0.0758f, 0.0379f, -1.3490f, 0.5140f},
    {0.0453f, 0.0906f, 0.0453f, -1.4755f, 0.6567f},
    {0.9565f, -1.8194f, 0.9565f, -1.8194f, 0.9130f},
};
static struct { float a, b; } state[3][3];
void filter_axes(const short raw[3], float *restrict out) {
    for (int axis = 0; axis < 3; axis++) {
        float x = clamp(raw[axis] * 0.061f, -2000, 2000);
        for (int k = 0; k < 3; k++) {
            const float *c = table[k];
            float y = c[0] * x + state[axis][k].a;
            state[axis][k].a = c[1] * x - c[3] * y + state[axis][k].b;
            state[axis][k].b = c[2] * x - c[4] * y;
            x = y;
        }
        out[axis] = x;
    }
}
