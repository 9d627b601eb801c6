// percent("nan") converts NaN to int; damp("1e999") gives NaN.
#include <stdlib.h>
int percent(const char *text) {
    double x = strtod(text, 0);
    if (x < 0 || x > 100) return -1;
    return (int)x; // never-safe: conversion
}
double damp(const char *text) {
    return 0.0 * atof(text); // never-safe: invalid
}
