// Each destructor does its work through a library or a pointer, while an exception passes.
// floatproof flags: --kinds divide-by-zero
#include <cstring>
#include <memory>
#include <utility>
namespace {
double wiped = 1, swapped = 1, called = 1;
struct Wipe { double *p; bool on; ~Wipe() { if (on) std::memset(p, 0, sizeof *p); } };
struct Undo { double &value, old; ~Undo() { std::swap(value, old); } };
struct Guard { void (*f)(); ~Guard() { f(); } };
struct Base { virtual ~Base() {} };
struct Ratio : Base { double by = 0; ~Ratio() { volatile double it = 1 / by; } }; // never-safe: divide-by-zero
void zero() { called = 0; }
void fail(int n) { if (n) throw n; }
}
void wipe(int n) { Wipe guard{&wiped, true}; fail(n); guard.on = false; }
void undo(int n) { { Undo guard{swapped, 0}; fail(n); } swapped = 1; }
void call(int n) { { Guard guard{zero}; fail(n); } called = 1; }
void own(int n) { Ratio *ratio = new Ratio; std::unique_ptr<Base> owner(ratio); fail(n); ratio->by = 1; }
double after_wipe() { return 1 / wiped; } // never-safe: divide-by-zero
double after_undo() { return 1 / swapped; } // never-safe: divide-by-zero
double after_call() { return 1 / called; } // never-safe: divide-by-zero
