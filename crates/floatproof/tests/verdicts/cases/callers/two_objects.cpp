// Two objects of one type may differ, or be the same one.
class Level {
public:
    explicit Level(bool high);
    float against(const Level &other) const;
    float drain(Level &other);
private:
    float value_;
};
Level::Level(bool high) : value_(high ? 2 : 1) {}
float Level::against(const Level &other) const {
    return 1 / (value_ - 2 * other.value_); // expect: divide-by-zero
}
float Level::drain(Level &other) {
    value_ = 2;
    other.value_ = 1;
    return 1 / (value_ - 1); // never-safe: divide-by-zero
}
