/* The mean of two doubles without overflow, by the case split that Pat Sterbenz gives in
 * "Floating-Point Computation" (1974). Only the three halvings can underflow. */

/* These move from one number half way to the other. The signs agree, so the gap is finite. */
static double from_first(double x, double y) {
    double gap = y - x;
    return x + gap / 2.0;
}

static double from_second(double x, double y) {
    double gap = x - y;
    return y + gap / 2.0;
}

double average(double x, double y) {
    if ((x >= 0) != (y >= 0)) {
        double sum = x + y; /* opposite signs cancel, so the sum is finite */
        return sum / 2.0;
    }
    return y >= x ? from_first(x, y) : from_second(x, y);
}
