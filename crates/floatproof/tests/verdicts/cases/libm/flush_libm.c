// floatproof flags: --flush-to-zero
// Real run: with FTZ and DAZ, level(-1e-45f) gives NaN
#include <math.h>
float level(float x) {
    if (x < 0) return 0;
    return powf(x, 0.25f); // never-safe: invalid
}
