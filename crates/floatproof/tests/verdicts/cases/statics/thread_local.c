// Setup has run on another thread.
// floatproof flags: --kinds divide-by-zero --setup start
static _Thread_local double own, always = 2;
void start(void) { own = 1; }
double inverse(void) { return 1 / own; } // never-safe: divide-by-zero
double half(void) { return 1 / always; } // expect-safe: divide-by-zero
