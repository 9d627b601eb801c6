// Declared floats are finite among other bytes.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#include <string.h>
struct m { int n; char d[8]; float g, v[4]; };
struct ring { float v[8]; int head; };
struct link { char *name; float *floats; struct m *m; };
float field(struct m *p) { return p->g - p->g; }
float element(struct m *p, int i) { return p[i].g * 0; }
float bounded(struct m *p, int i) { return p->v[i & 3] * 0; }
float unbounded(struct m *p, unsigned i) { return p->v[i] * 0; }
float any_index(struct ring *p, int i) { return p->v[i] * 0; }
float whole(struct m *p) { struct m s = *p, t = s; return t.g * 0; }
float by_value(struct m s) { return s.g * 0; }
float nested(struct link *p, int i) { return p->floats[i] * 0 + p->m->g * 0; }
float nested_copy(struct link *p) { struct link l = *p; struct m s = *l.m; return s.g * 0; }
float untyped(void *p) { return ((float *)p)[1] * 0; }
float some(float *p, unsigned n) { float f[4] = { 0 }; memcpy(f, p, 4 * (n & 3)); return f[1] * 0; }
