// Widening a signalling NaN is invalid.
// floatproof flags: --kinds invalid
#include <stdio.h>
#include <string.h>
struct frame { int length; unsigned char data[8]; };
unsigned char inbox[8];
double from_global(void) { float x; memcpy(&x, inbox, 4); return x; } // never-safe: invalid
double from_member(struct frame *it) { float x; memcpy(&x, it->data, 4); return x; } // never-safe: invalid
double from_file(FILE *file) { float x = 0; fread(&x, 4, 1, file); return x; } // never-safe: invalid
