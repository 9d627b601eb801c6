// run() gives inf; there is no input at all.
#include <list>
double run() {
    std::list<double> values;
    auto it = values.insert(values.end(), 1.0);
    *it = 1;
    values.front() = 0;
    return 1 / *it; // never-safe: divide-by-zero
}
