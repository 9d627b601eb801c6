// Callers can call a `std::function` that they are given.
// floatproof flags: --kinds divide-by-zero
#include <functional>
std::function<double(double)> make() {
    return [](double x) { return 1 / x; }; // never-safe: divide-by-zero
}
