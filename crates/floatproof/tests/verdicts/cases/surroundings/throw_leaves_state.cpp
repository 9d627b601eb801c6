// Real run: try { set(0); } catch (int) {} inverse() gives inf
static int period = 1;
void set(int wanted) {
    period = wanted;
    if (period == 0) throw 1;
}
double inverse() {
    return 1.0 / period; // never-safe: divide-by-zero
}
