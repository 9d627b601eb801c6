// An index may lie beside its array.
// floatproof flags: --kinds default
// expect-others-safe by ranges
struct ring { float v[8]; int head; };
float newest(struct ring *p) { return p->v[p->head] * 0; }
