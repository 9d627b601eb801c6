// Strings are computed, also once they have grown onto the heap.
#include <string>
double built() {
    std::string text = "ab";
    text += "more than fits in the string itself";
    return 1.0 / text.size(); // never-raises: divide-by-zero
}
