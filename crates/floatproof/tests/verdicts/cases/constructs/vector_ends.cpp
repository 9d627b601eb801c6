// The two ends of an input vector lie in one array.
// floatproof flags: --kinds invalid
// expect-others-safe
#include <cmath>
#include <vector>
struct Point { double x, y; };
using Numbers = std::vector<double>;
double last(Numbers &v) { v[0] = INFINITY; return v.back() * 0; } // never-safe: invalid
double first(Numbers &v) { v.back() = INFINITY; return v[0] * 0; } // never-safe: invalid
double field(std::vector<Point> &v) { v[0].y = INFINITY; return v.back().y * 0; } // never-safe: invalid
double other(std::vector<Point> &v) { v[0].y = INFINITY; return v.back().x * 0; } // expect-safe-if: invalid
double later(Numbers &v) { return v.back() * 0; } // never-safe: invalid
float untouched(std::vector<float> &v) { return v.back() * 0; }
