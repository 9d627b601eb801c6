// run() has no input and always gives 0.5.
#include <list>
double run() {
    std::list<double> values;
    values.push_back(2);
    return 1 / values.front(); // never-raises: divide-by-zero
}
