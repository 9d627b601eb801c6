// A debugger goes on after the trap, and an interrupt runs at the barrier.
// floatproof flags: --kinds divide-by-zero
static double g = 1;
void interrupt(void) { g = 0; }
double trap(int n) { if (n == 0) __builtin_debugtrap(); return 1.0 / n; } // never-safe: divide-by-zero
double barrier(void) { g = 1; __asm__ volatile("" ::: "memory"); return 1 / g; } // never-safe: divide-by-zero
