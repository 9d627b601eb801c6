// An allocation of floats is filled with the byte of a NaN.
// floatproof flags: --kinds conversion
#include <stdlib.h>
#include <string.h>
double *make(void) {
    double *p = malloc(80);
    return p ? memset(p, 0xff, 80) : 0;
}
int use(const double *p) { return *p < -1e9 || *p > 1e9 ? 0 : (int)*p; } // never-safe: conversion
