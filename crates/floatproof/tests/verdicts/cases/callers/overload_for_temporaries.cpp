// Overloads may differ only in the reference that they take to the object.
// floatproof flags: --kinds divide-by-zero
class A {
    double k = 1;

public:
    A();
    double inv() const;
    void set(double x) & {
        if (x > 1) k = x;
    }
    void set(double x) && { k = x; }
};
A::A() {}
double A::inv() const { return 1 / k; } // never-safe: divide-by-zero
