// floatproof flags: --setup start
// The operations of setup are checked, for one call of it.
int divider(void);
static float period;
static int starts;
void start(void) {
    starts++;
    period = 1.0f / (starts - 2); // expect-safe: divide-by-zero
    period = 1.0f / (divider() - 7); // expect: divide-by-zero
}
float get(void) { return period; }
