// A scan writes its targets and nothing else, and what it reads may be NaN.
#include <stdio.h>
struct row { int id; char name[4]; double weight; };
double only_targets(const char *line) {
    struct row row = {0, "", 2};
    sscanf(line, "%d,%3[a-z]", &row.id, row.name);
    return 1 / row.weight; // expect-safe: divide-by-zero
}
double literal(void) {
    double x = 0;
    sscanf("x = 2.5", "x = %lf", &x);
    return 1 / x; // never-raises: divide-by-zero
}
int from_file(FILE *file) {
    double x;
    if (fscanf(file, "%lf", &x) != 1 || x < 0 || x > 100) return -1;
    return x; // expect: conversion
}
