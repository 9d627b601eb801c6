// A static member changes an object that it gets as `void *`.
// floatproof flags: --kinds divide-by-zero
class A {
    double k = 1;

public:
    A();
    double inv() const;
    static void on_value(void *self, double v);
};
A::A() {}
void A::on_value(void *self, double v) { static_cast<A *>(self)->k = v; }
double A::inv() const { return 1 / k; } // never-safe: divide-by-zero
