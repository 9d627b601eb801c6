// A stub writes through a pointer that an earlier call has left in the static that it is given.
// floatproof flags: --kinds default --trust separate,owned,stubs
struct state { double gain, *target; };
static struct state inner;
void stub_use(struct state *state);
void attach(struct state *s) { inner.target = &s->gain; }
double step(struct state *s) {
    s->gain = 2;
    stub_use(&inner);
    return 1 / s->gain; // never-safe: divide-by-zero
}
