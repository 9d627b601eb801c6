// The caller catches, and goes on.
// floatproof flags: --kinds divide-by-zero
static double reset = 1, halfway = 1, kept = 1;
namespace {
struct Reset { ~Reset() { reset = 0; } };
struct Keep { ~Keep() { kept = 2; } };
struct Ratio { double by = 1; ~Ratio() { volatile double it = 1 / by; } }; // never-safe: divide-by-zero
void spoil(Ratio &ratio, int n) { ratio.by = 0; if (n) throw n; ratio.by = 1; }
void relay(Ratio &ratio, int n) { spoil(ratio, n); }
}
void fail(int n) { { Reset guard; if (n) throw n; } reset = 1; }
void compute(int n) { Keep keep; Ratio ratio; relay(ratio, n); }
void grow(unsigned long n) { halfway = 0; delete[] new char[n]; halfway = 1; }
double after_reset() { return 1 / reset; } // never-safe: divide-by-zero
double after_halfway() { return 1 / halfway; } // never-safe: divide-by-zero
double after_kept() { return 1 / kept; } // expect-safe: divide-by-zero
