// Callers can use objects that a private constructor has made.
// floatproof flags: --kinds divide-by-zero
class A {
    double k;
    constexpr A(double x) : k(x) {}

public:
    A();
    double inv() const;
    static const A presets[2];
};
A::A() : k(1) {}
const A A::presets[2] = {A(0.0), A(2.0)};
double A::inv() const { return 1 / k; } // never-safe: divide-by-zero
