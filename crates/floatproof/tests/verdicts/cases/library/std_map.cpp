// A map keeps its keys in order, through insertions and an erasure.
#include <map>
double least() {
    std::map<int, int> values;
    values[2] = 1, values[1] = 0, values[0] = 1;
    values.erase(values.begin());
    return 1.0 / values.begin()->second; // expect: divide-by-zero
}
