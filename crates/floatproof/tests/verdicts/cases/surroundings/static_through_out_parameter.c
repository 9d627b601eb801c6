// Real run: get_gain(&p); *p = 0; inverse() gives inf, and there is no warning
static double gain = 2;
void get_gain(double **out) { *out = &gain; }
double inverse(void) {
    return 1 / gain; // never-safe: divide-by-zero
}
