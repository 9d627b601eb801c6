// A member template may call a private inline member.
// floatproof flags: --kinds divide-by-zero
class A {
public:
    A();
    double f();
    template <class T> double g(T x) { return recip(x); }

private:
    double k;
    double recip(double x) { return 1 / x; } // never-safe: divide-by-zero
};
A::A() : k(1) {}
double A::f() { return recip(2); }
