// floatproof flags: --kinds default
// Near misses of the files beside this one. A proof of any of them is false.
#include <math.h>
static float clamp(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
static float z1, z2;
float barely_unstable(float x) { // poles of radius 1.00005
    float w = clamp(x, -1, 1) + 1.3f * z1 - 1.0001f * z2; // never-safe: overflow
    z2 = z1;
    z1 = w;
    return w;
}
static float u, v;
float switched(int mode, float x) { // each mode is stable, and taking turns is not
    float nu = mode ? 0.5f * u + 2 * v : 0.5f * u; // never-safe: overflow
    float nv = mode ? 0.5f * v : 2 * u + 0.5f * v;
    u = nu + clamp(x, -1, 1);
    v = nv;
    return u;
}
static float r1, r2;
short resonant(float x) { // stable, with a gain of about 500 at its peak
    float w = clamp(x, -100, 100) + 0.002f * r1 - 0.998f * r2;
    r2 = r1;
    r1 = w;
    return (short)w; // never-safe: conversion
}
double skips_last(const double *x, int n) {
    for (int i = 0; i < n - 1; i++)
        if (!(x[i] >= 1 && x[i] <= 2)) return 0;
    double last = 0;
    for (int i = 0; i < n; i++) last = log(x[i]); // never-safe: invalid
    return last;
}
