// Real run: mid(), as the first call of the program, gives NaN
#include <math.h>
float low = INFINITY, high = -INFINITY;
float mid(void) {
    return low / 2 + high / 2; // never-safe: invalid
}
