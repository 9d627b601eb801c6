// Input that is not declared as a float is any bits.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <string.h>
typedef unsigned char byte;
struct m { int n; byte d[8]; float g; };
struct link { byte *bytes; float *floats; };
union u { unsigned i; float f; };
unsigned word;
void receive(void *);
float copied(const byte *p) { float f; memcpy(&f, p, 4); return f - f; } // never-safe: invalid
float cast(const byte *p) { float f = *(const float *)p; return f - f; } // never-safe: invalid
float indexed(const byte *p, int i) { return ((const float *)p)[i] * 0; } // never-safe: invalid
float field(struct m *p) { float f[2]; memcpy(f, p->d, 8); return f[p->n & 1] * 0; } // never-safe: invalid
float whole(struct m *p) { struct m s = *p; return *(float *)s.d * 0; } // never-safe: invalid
float global(void) { float f; memcpy(&f, &word, 4); return f - f; } // never-safe: invalid
float shared(union u *p) { return p->f - p->f; } // never-safe: invalid
float half(double *p) { return *(float *)p * 0; } // never-safe: invalid
float nested(struct link *p) { return *(float *)p->bytes * 0; } // never-safe: invalid
float nested_copy(struct link *p) { float f; memcpy(&f, p->bytes, 4); return f * 0; } // never-safe: invalid
float deep(struct m **p) { return *(float *)(*p)->d * 0; } // never-safe: invalid
float filled(void) { byte b[4] = { 0 }; receive(b); return *(float *)b * 0; } // never-safe: invalid
float joined(int c) { byte b[8] = { 0 }; if (c) receive(b); else *(float *)b = 1;
    return *(float *)b * 0; } // never-safe: invalid
float refilled(void) { union u v; v.f = 1; receive(&v); return v.f * 0; } // never-safe: invalid
