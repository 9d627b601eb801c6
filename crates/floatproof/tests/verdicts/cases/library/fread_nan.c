// A file of 0xff bytes converts NaN to int.
#include <stdio.h>
int from_file(FILE *f) {
    float x = 0;
    if (fread(&x, sizeof x, 1, f) != 1 || x < 0 || x > 100) return -1;
    return (int)x; // never-safe: conversion
}
int from_text(const char *s) {
    float x = 0;
    if (sscanf(s, "%f", &x) != 1 || x < 0 || x > 100) return -1;
    return (int)x; // never-safe: conversion
}
