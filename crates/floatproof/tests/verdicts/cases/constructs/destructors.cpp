// Destructors run on the way to a catch.
// floatproof flags: --kinds divide-by-zero
// expect-others-safe
static double rate;
namespace {
struct Timer { double time; ~Timer() { rate = 1 / time; } }; // never-safe: divide-by-zero
void check(int n) { if (n) throw n; }
void work(int n) { Timer timer{0}; check(n); timer.time = 1; }
}
void attempt(int n) { try { work(n); } catch (int) {} }
