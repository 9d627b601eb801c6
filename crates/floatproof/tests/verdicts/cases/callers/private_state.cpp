// All writers of these members are known, so the constructed states are the only ones.
class Period {
public:
    explicit Period(int hertz);
    void slower();
    float rate() const;
private:
    float seconds_;
};
Period::Period(int hertz) : seconds_(hertz >= 1 && hertz <= 1000 ? 1.0f / hertz : 1) {}
void Period::slower() {
    if (seconds_ < 10) seconds_ *= 2;
}
float Period::rate() const {
    return 1 / seconds_; // expect-safe: divide-by-zero
}
