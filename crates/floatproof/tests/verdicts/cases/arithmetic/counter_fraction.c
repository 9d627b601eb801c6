// A counter over its bound is a fraction.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <math.h>
#include <stdlib.h>
void arc(double *w, size_t n) { for (size_t i = 0; i < n; i++) w[i] = acos((double)i / n); }
void ramp(unsigned char *w, int n) { for (int i = 0; i < n; i++) w[i] = 255.0f * i / n; }
void both(double *w, int n) { for (int i = 0; i < n; i++) w[i] = acos(2.0 * i / n - 1); }
void steep(unsigned char *w, int n) { for (int i = 0; i < n; i++) w[i] = 256.0f * i / n; } // never-safe: conversion
double beyond(unsigned i, unsigned n) { return n && i >= n ? acos((double)i / n) : 0; } // never-safe: invalid
double as_signed(int i, int n) { return n && i < n ? acos((double)(unsigned)i / (unsigned)n) : 0; } // never-safe: invalid
