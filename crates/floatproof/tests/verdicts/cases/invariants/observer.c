// expect-all-safe by ranges
// floatproof flags: --kinds default
// An observer of position, speed and bias. Its matrix is stable, but has a norm above 1.
static float clamp(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
static float position, speed, bias;
float observe(float fix, float acceleration) {
    const float dt = 0.01f;
    float miss = clamp(fix, -1e4f, 1e4f) - position;
    position += dt * (speed + 6.0f * miss);
    speed += dt * (clamp(acceleration, -160, 160) - bias + 12.0f * miss);
    bias -= dt * 8.0f * miss;
    return speed;
}
