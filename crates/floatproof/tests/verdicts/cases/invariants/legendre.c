// expect-all-safe by ranges
// floatproof flags: --kinds default
// A three-term recurrence of up to 2,000 steps. Its values stay near [-1, 1], but intervals grow by 2.4 a step.
double legendre(int degree, double x) {
    if (degree < 1 || degree > 2000 || !(x >= -1 && x <= 1)) return 1;
    double before = 1, now = x;
    for (int n = 2; n <= degree; n++) {
        double next = ((2 * n - 1) * x * now - (n - 1) * before) / n;
        before = now;
        now = next;
    }
    return now;
}
