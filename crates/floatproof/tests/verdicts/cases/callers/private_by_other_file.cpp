// A private member in another file may call a private one here.
// floatproof flags: --kinds divide-by-zero
class A {
public:
    A();
    double f();

private:
    void helper();
    double recip(double x);
    double k;
};
A::A() : k(1) {}
double A::f() {
    double r = recip(2);
    helper();
    return r;
}
double A::recip(double x) { return 1 / x; } // never-safe: divide-by-zero
