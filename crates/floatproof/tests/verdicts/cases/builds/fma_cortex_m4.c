// build: arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Os -c
// This processor fuses floats, and computes doubles in software.
#include <math.h>
float leg(float c, float a) {
    if (!(a >= 0 && c >= a && c <= 1000)) return 0;
    return sqrtf(c * c - a * a); // expect: invalid
}
double long_leg(double c, double a) {
    if (!(a >= 0 && c >= a && c <= 1000)) return 0;
    return sqrt(c * c - a * a); // expect-safe: invalid
}
