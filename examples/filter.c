#include <math.h>

/* The gain of a second-order filter at a frequency, in decibels. */
double gain_db(double ratio, double damping) {
    double real = 1 - ratio * ratio;
    double imaginary = 2 * damping * ratio;
    double power = real * real + imaginary * imaginary;
    return -10 * log10(power);
}

float gelu(float x) {
    float e = expf(1.5957692f * (x + 0.044715f * x * x * x));
    return x * e / (e + 1);
}
