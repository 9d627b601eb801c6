//! Aliases, copies and declared types.

use crate::marked::assert_marked;

#[test]
fn two_pointers_may_be_one() {
    assert_marked("static double both(double *a, double *b) { for (int i = 0; i < 2; i++) { *a = 1; *b = 0; } return *a; }
    double apart(void) { double x, y; return 1 / both(&x, &y); }
    double same(void) { double x; return 1 / both(&x, &x); } // open");
}

#[test]
fn uninitialised_and_out_of_bounds_reads_give_any_bits() {
    assert_marked(
        "static const double table[2] = { 1, 2 };
    double inside(unsigned i) { return 1 / table[i & 1]; }
    double outside(unsigned i) { return 1 / table[i & 3]; } // open
    double fresh(void) { double *p = malloc(8); return p ? 1 / *p : 0; } // open",
    );
}

#[test]
fn input_that_is_not_declared_as_a_float_is_any_bits() {
    assert_marked(
        "typedef unsigned char byte;
    struct m { int n; byte d[8]; float g; };
    struct link { byte *bytes; float *floats; };
    union u { unsigned i; float f; };
    unsigned word;
    void receive(void *);
    float copied(const byte *p) { float f; memcpy(&f, p, 4); return f - f; } // open
    float cast(const byte *p) { float f = *(const float *)p; return f - f; } // open
    float indexed(const byte *p, int i) { return ((const float *)p)[i] * 0; } // open
    float field(struct m *p) { float f[2]; memcpy(f, p->d, 8); return f[p->n & 1] * 0; } // open
    float whole(struct m *p) { struct m s = *p; return *(float *)s.d * 0; } // open
    float global(void) { float f; memcpy(&f, &word, 4); return f - f; } // open
    float shared(union u *p) { return p->f - p->f; } // open
    float half(double *p) { return *(float *)p * 0; } // open
    float nested(struct link *p) { return *(float *)p->bytes * 0; } // open
    float nested_copy(struct link *p) { float f; memcpy(&f, p->bytes, 4); return f * 0; } // open
    float deep(struct m **p) { return *(float *)(*p)->d * 0; } // open
    float filled(void) { byte b[4] = { 0 }; receive(b); return *(float *)b * 0; } // open
    float joined(int c) { byte b[8] = { 0 }; if (c) receive(b); else *(float *)b = 1;
        return *(float *)b * 0; } // open
    float refilled(void) { union u v; v.f = 1; receive(&v); return v.f * 0; } // open",
    );
}

#[test]
fn declared_floats_are_finite_among_other_bytes() {
    assert_marked(
        "struct m { int n; char d[8]; float g, v[4]; };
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
    float untyped(void *p) { float f; memcpy(&f, p, 4); return f * 0 + ((float *)p)[1] * 0; }
    float some(float *p, unsigned n) { float f[4] = { 0 }; memcpy(f, p, 4 * (n & 3)); return f[1] * 0; }",
    );
}

#[test]
fn a_write_at_an_unknown_place_outlasts_an_earlier_fill() {
    assert_marked("static void mark(double *p, int i) { memset(p, 0, 32); for (int k = 0; k < 1; k++) p[i & 3] = INFINITY; }
    double f(int i) { double a[4]; mark(a, i); return a[1] * 0; } // open");
}

#[test]
fn copied_floats_are_finite_only_while_they_are_whole() {
    assert_marked("static float kept[4];
    float shifted(float *p) { char b[12]; memcpy(b + 1, p, 8); return *(float *)(b + 4) * 0; } // open
    float halved(double *p) { float f[2]; memcpy(f, p, 8); return f[0] * 0; } // open
    float cut(float *p, unsigned n) { float f[2] = { 3e38f, 3e38f }; memcpy(f, p, n & 7); return f[0] * 0; } // open
    float twice(float *p) { float f[2], g; memcpy(f, p, 8); memcpy(&g, (char *)f + 2, 4); return g * 0; } // open
    void keep(float *p, unsigned n) { memcpy(kept, p, 4 * (n & 3)); }
    float later(void) { return kept[1] * 0; }");
}

#[test]
fn an_index_may_lie_beside_its_array() {
    assert_marked(
        "struct ring { float v[8]; int head; };
    float newest(struct ring *p) { return p->v[p->head] * 0; }",
    );
}
