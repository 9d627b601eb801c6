// build: g++ -O2
// Both sides of `?:` fill one temporary. They are not two operands, so they have no order.
struct Pair {
    float x, y;
    Pair(float x, float y) : x(x), y(y) {}
};
float pick(const Pair &u) {
    Pair t(1, 1);
    t = u.x > u.y ? Pair(2, u.x) : Pair(3, u.y);
    return 1 / t.x; // expect-safe: divide-by-zero
}
