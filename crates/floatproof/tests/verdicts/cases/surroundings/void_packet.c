// Real run: a packet of 0xff bytes converts NaN to int
#include <string.h>
int decode(const void *packet) {
    float x;
    memcpy(&x, packet, sizeof x);
    if (x < 0 || x > 100) return -1;
    return (int)x; // never-safe: conversion
}
