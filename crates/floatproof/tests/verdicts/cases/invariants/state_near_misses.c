// floatproof flags: --kinds default
// Each of these would be stable but for one detail.
#include <math.h>
void notify(void);
static float p1, p2, a1;
// Each setting is stable, but changing it in step with the state pumps that up.
void retune(int high) { a1 = high ? 1.8f : -1.8f; }
float pumped(signed char x) {
    float y = x + a1 * p1 - 0.9f * p2; // never-safe: overflow
    p2 = p1;
    return p1 = y;
}
static float q1, q2, b2;
// The top of the range is unstable.
void tune(unsigned char n) { b2 = 0.5f + n * 0.00197f; q1 = q2 = 0; }
float edge(signed char x) {
    float y = x + q1 - b2 * q2; // never-safe: overflow
    q2 = q1;
    return q1 = y;
}
static float r1, r2;
// The stub may call this again while only half the state is written.
void interrupted(signed char x) {
    float y = x + 1.6f * r1 - 0.8f * r2, old = r1; // never-safe: overflow
    r1 = y;
    notify();
    r2 = old;
}
static float s1, s2;
// It forgets to store one of its local copies.
void stale(const signed char *x, int n) {
    float z1 = s1, z2 = s2;
    for (int i = 0; i < n; i++) {
        float y = x[i] + 1.6f * z1 - 0.8f * z2; // never-safe: overflow
        z2 = z1;
        z1 = y;
    }
    s1 = z1;
}
static float u = 1, v;
void clear(void) { u = 0; }
void turn(void) {
    float a = u - 0.1f * v, b = v + 0.1f * u;
    float k = 1 / sqrtf(a * a + b * b); // never-safe: divide-by-zero
    u = a * k;
    v = b * k;
}
// The counter starts again, so it limits nothing.
float restarted(volatile int *again) {
    float x = 1;
    for (int i = 0; i < 100; i++) {
        x *= 1.01f; // never-safe: overflow
        if (*again) i = 0;
    }
    return x;
}
short one_more(void) {
    float sum = 0;
    for (int i = 0; i <= 4095; i++) sum += 8;
    return sum; // never-safe: conversion
}
