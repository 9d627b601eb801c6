// A caller uses an object only if its constructor has succeeded.
typedef struct { float step, sum; } ramp;
int ramp_init(ramp *r, float step) {
    r->step = r->sum = 0;
    if (!(step >= 0.5f && step <= 2)) return -1;
    r->step = step;
    return 0;
}
float ramp_turns(ramp *r) {
    r->sum = r->sum < 10 ? r->sum + r->step : 0;
    return 10 / r->step; // expect-safe-if: divide-by-zero
}
