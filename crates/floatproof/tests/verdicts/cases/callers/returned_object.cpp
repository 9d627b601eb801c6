// Callers can use the overrides of an object that they are given.
// floatproof flags: --kinds divide-by-zero
struct I {
    virtual double f(double) = 0;
    virtual ~I() = default;
};
struct D : I {
    double f(double x) override { return 1 / x; } // never-safe: divide-by-zero
};
I *make() { return new D; }
