// run() gives inf: end points into text.
#include <stdlib.h>
double run(void) {
    char text[] = "1,2", *end;
    strtol(text, &end, 10);
    if (text[1] == 0) return 0;
    *end = 0;
    return 1.0 / text[1]; // never-safe: divide-by-zero
}
