// Real run: run() gives inf: nan("5") has the payload 5
#include <math.h>
#include <string.h>
double run(void) {
    double missing = nan("5");
    unsigned long bits;
    memcpy(&bits, &missing, sizeof bits);
    return 1.0 / ((int)(bits & 255) - 5); // never-safe: divide-by-zero
}
