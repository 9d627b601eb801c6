// Real run: speed(0) gives inf in the inline function, which is in this file
inline double inverse(double x) {
    return 1 / x; // never-safe: divide-by-zero
}
double speed(double x) { return inverse(x) / 2; }
