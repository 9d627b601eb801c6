// floatproof flags: --kinds divide-by-zero
// build: gcc -O2
static double state, other;
double shared, stub(void);
static double set(void) { return state = 1; }
static double clear(void) { return state = 0; }
static double copy(void) { return other = state; }
static void ignore(double a, double b, double c) {}
double three_calls(void) {
    state = 1, ignore(clear(), set(), copy());
    return 1 / other; // never-safe: divide-by-zero
}
double stub_first(void) { return shared > 1 ? 1 / shared + stub() : 0; } // never-safe: divide-by-zero
