// floatproof flags: --kinds divide-by-zero
#include <stdio.h>
double counted(const char *format) {
    int count = 1;
    printf(format, &count);
    return 1.0 / count; // never-safe: divide-by-zero
}
double into_memory(void) {
    char text[8];
    FILE *stream = fmemopen(text, sizeof text, "w");
    text[0] = 1;
    fputc(0, stream), fflush(stream);
    return 1.0 / text[0]; // never-safe: divide-by-zero
}
