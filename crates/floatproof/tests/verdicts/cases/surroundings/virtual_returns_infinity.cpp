// Real run: scaled(Miss()) gives NaN; Miss is in this file
#include <cmath>
struct Shape { virtual double distance() const = 0; };
struct Miss : Shape { double distance() const override; };
double Miss::distance() const { return INFINITY; }
double scaled(const Shape &s) {
    return s.distance() * 0; // never-safe: invalid
}
