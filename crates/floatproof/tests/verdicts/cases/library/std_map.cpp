// A map keeps its keys in order.
#include <map>
double least() {
    std::map<int, int> values{{2, 0}, {3, 0}, {1, 0}, {4, 0}};
    values[0] = 0;
    values[1] = 5;
    values.erase(0);
    return 1.0 / values.begin()->second; // never-raises: divide-by-zero
}
double greatest() {
    std::map<int, int> values{{2, 0}, {1, 1}};
    return 1.0 / values.rbegin()->second; // expect: divide-by-zero
}
