// A scalar Kalman filter and a normalisation, in C++.
//     floatproof check kalman.cpp
#include <array>
#include <cmath>

namespace nav {

template <typename T, std::size_t N> T length(const std::array<T, N> &v) {
    T sum = 0;
    for (T part : v) sum += part * part;
    return std::sqrt(sum);
}

class Filter {
public:
    void update(float measurement, float noise);
    float deviation() const;

private:
    float estimate;
    float variance;
};

// With no variance and no noise, the gain is 0 / 0.
void Filter::update(float measurement, float noise) {
    float gain = variance / (variance + noise);
    estimate += gain * (measurement - estimate);
    variance *= 1 - gain;
}

// Safe: the root is taken only of a positive number.
float Filter::deviation() const { return variance > 0 ? std::sqrt(variance) : 0; }

// The zero vector has no direction.
void normalise(std::array<double, 3> &v) {
    double size = length(v);
    for (double &part : v) part /= size;
}

} // namespace nav
