// build: aarch64-linux-gnu-gcc -ffreestanding -ffp-contract=off -c
#include <arm_neon.h>
float total(const float *p) {
    return vaddvq_f32(vld1q_f32(p)); // expect: overflow
}
void inverses(float *p) {
    float32x4_t one = vdupq_n_f32(1);
    float32x4x2_t pairs = vld2q_f32(p);
    vst1q_f32(p, vdivq_f32(one, vmaxq_f32(pairs.val[1], one))); // expect-safe: divide-by-zero
}
int32x4_t whole(float32x4_t v) {
    return vcvtnq_s32_f32(v); // expect: conversion
}
