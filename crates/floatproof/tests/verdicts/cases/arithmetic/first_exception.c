// A run ends at its first exception.
// floatproof flags: --kinds default
// expect-others-safe by ranges
double f(double x) {
    double t = x * x; // never-safe: overflow
    return t - t;
}
