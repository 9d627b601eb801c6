// A stub that meets its condition may still throw, or jump to the caller.
// floatproof flags: --kinds divide-by-zero --trust stubs
static double thrown = 1, jumped = 1, kept = 1;
void may_throw();
void cannot_throw() noexcept;
[[noreturn]] void jump() noexcept;
void first() { thrown = 0; may_throw(); thrown = 1; }
void second(int n) { jumped = 0; if (n) jump(); jumped = 1; }
void third() { kept = 0; cannot_throw(); kept = 1; }
double after_throw() { return 1 / thrown; } // never-safe: divide-by-zero
double after_jump() { return 1 / jumped; } // never-safe: divide-by-zero
double after_return() { return 1 / kept; } // expect-safe: divide-by-zero
