// Strings are computed, and one that is an input is well formed.
#include <string>
double built() {
    std::string text = "ab";
    text += "more than fits in the string itself";
    return 1.0 / text.size(); // never-raises: divide-by-zero
}
double given(const std::string &text) {
    return 1.0 / (text.size() + 1); // never-raises: divide-by-zero
}
double parsed(const std::string &text) {
    return std::stod(text) * 0; // never-safe: invalid
}
