// Real run: at_infinity(*shape()) gives NaN. No call of `other`, nor of another class, is given one.
#include <cmath>
struct Shape { virtual double weight(double) const = 0; virtual double other(double) const = 0; };
struct Filter { virtual double weight(double) const = 0; };
namespace {
struct Disc : Shape {
    double weight(double x) const override { return x * 0; } // never-safe: invalid
    double other(double x) const override { return x * 0; } // expect-safe: invalid
};
struct Mute : Filter {
    double weight(double x) const override { return x * 0; } // expect-safe: invalid
};
struct Ring { virtual double size(double) const = 0; };
struct Thin : Ring {
    double size(double x) const override { return x * 0; } // never-safe: invalid
};
}
const Shape *shape() { static Disc disc; return &disc; }
const Filter *filter() { static Mute mute; return &mute; }
const void *ring() { static Thin thin; return &thin; }
double at_infinity(const Shape &s) { return s.weight(INFINITY); }
double ring_at_infinity(const void *r) { return static_cast<const Ring *>(r)->size(INFINITY); }
