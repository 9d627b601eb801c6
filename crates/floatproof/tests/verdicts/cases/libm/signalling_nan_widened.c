// Converting a signalling NaN is invalid, in either direction.
#include <string.h>
double widen(unsigned bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x; // expect: invalid
}

static double from_bits(unsigned long long bits) {
    union { unsigned long long bits; double value; } both = {bits};
    return both.value;
}

float narrow(unsigned long long bits) {
    return from_bits(bits); // expect: invalid
}

double parse(const unsigned char *packet) {
    float x;
    memcpy(&x, packet + 2, sizeof x);
    return x; // never-safe: invalid
}

double fraction(unsigned bits) {
    float x;
    bits = bits >> 9 | 0x3f800000;
    memcpy(&x, &bits, sizeof x);
    return x; // expect-safe: invalid
}
