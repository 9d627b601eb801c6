// A reference to a base may lead into the object itself.
// floatproof flags: --kinds divide-by-zero
struct Shape { int sides; };
struct Square : Shape { double side; double shrink(Shape &other); };
double Square::shrink(Shape &other) {
    side = 1, static_cast<Square &>(other).side = 0;
    return 1 / side; // never-safe: divide-by-zero
}
struct Tag {};
struct Tagged : Tag { double x; };
double tagged(Tag &tag, double *q) {
    static_cast<Tagged &>(tag).x = 1, *q = 0;
    return 1 / static_cast<Tagged &>(tag).x; // never-safe: divide-by-zero
}
struct Shared { double v; };
struct Sharing : virtual Shared { int k; };
double through_virtual_base(Sharing &whole, Shared &part) {
    part.v = 1, whole.v = 0;
    return 1 / part.v; // never-safe: divide-by-zero
}
