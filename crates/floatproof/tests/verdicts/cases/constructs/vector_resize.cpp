// The standard library catches here only to free memory and throw again.
#include <vector>
double share(unsigned char n) {
    std::vector<double> parts;
    parts.resize(n);
    return 1.0 / (n + 1.0); // expect-safe: divide-by-zero
}
