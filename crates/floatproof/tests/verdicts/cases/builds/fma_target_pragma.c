// build: gcc -O2 -c
#include <math.h>
#pragma GCC target("fma")
float leg(float c, float a) {
    if (!(a >= 0 && c >= a && c <= 1000)) return 0;
    return sqrtf(c * c - a * a); // expect: invalid
}
