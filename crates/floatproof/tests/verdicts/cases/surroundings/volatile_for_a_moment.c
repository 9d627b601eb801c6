// An interrupt reads the variables while they hold an infinity.
// floatproof flags: --kinds invalid
static volatile double brief, endless, finite;
void blink(void) { brief = __builtin_inf(), brief = 0, finite = 2; }
void spin(void) { for (;;) endless = __builtin_inf(); }
double first(void) { return brief * 0; } // never-safe: invalid
double second(void) { return endless * 0; } // never-safe: invalid
double third(void) { return finite * 0; } // expect-safe: invalid
