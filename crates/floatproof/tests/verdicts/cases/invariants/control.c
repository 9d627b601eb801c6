// floatproof flags: --kinds default
float sensor(void);
void actuator(float);
static float clamp(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
static float y1, y2;
// Each stub may call any entry, between the reads and the writes of others.
void tick(void) {
    float x = clamp(sensor(), -100, 100);
    float y = x + 1.6f * y1 - 0.8f * y2; // expect-safe: overflow by ranges
    y2 = y1;
    y1 = y;
    actuator(y);
}
static float position;
signed char slew(float wanted, float rate) {
    float distance = clamp(wanted, -120, 120) - position, step = clamp(rate, 0, 16);
    if (distance >= step) position += step;
    else if (distance <= -step) position -= step;
    else position += distance;
    return position; // expect-safe: conversion by ranges
}
static float level;
signed char smooth(signed char x, float weight) {
    level += clamp(weight, 0, 1) * (x / 2 - level);
    return level; // expect-safe: conversion by ranges
}
short mean(const short *x) {
    float sum = 0;
    for (int i = 0; i < 1000; i++) sum += x[i] / 2;
    return sum / 1000; // expect-safe: conversion by ranges
}
static float re = 1, im;
short tone(void) {
    float a = 0.8f * re - 0.6f * im, b = 0.6f * re + 0.8f * im;
    float gain = 1.5f - 0.5f * (a * a + b * b);
    re = a * gain;
    im = b * gain;
    return re * 32767; // expect-safe: conversion by ranges
}
