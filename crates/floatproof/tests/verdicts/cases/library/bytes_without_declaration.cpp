// The bytes are those of a NaN.
// floatproof flags: --kinds conversion
int flash_read(void *, unsigned), sample(float *, unsigned);
struct Bus { int read(int address, unsigned char *to, unsigned long length); };
struct Driver { int (*read)(void *, unsigned); };
static bool fits(float x) { return !(x < 0 || x > 100); }
int plain() { float g = 0; flash_read(&g, sizeof g); return fits(g) ? int(g) : 0; } // never-safe: conversion
int method(Bus &bus) { float g = 0; bus.read(7, (unsigned char *)&g, sizeof g); return fits(g) ? int(g) : 0; } // never-safe: conversion
int pointer(Driver *d) { float g = 0; d->read(&g, sizeof g); return fits(g) ? int(g) : 0; } // never-safe: conversion
int typed() { float g = 0; sample(&g, 4); return fits(g) ? int(g) : 0; } // expect-safe: conversion
