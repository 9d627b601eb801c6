// Start-up code leaves one alone, and assembly may write the other.
// floatproof flags: --kinds divide-by-zero
static int resets __attribute__((section(".noinit")));
static double gain __attribute__((used)) = 1;
double per_start(void) { return 1.0 / (resets + 1); } // never-safe: divide-by-zero
double inverse(void) { return 1 / gain; } // never-safe: divide-by-zero
