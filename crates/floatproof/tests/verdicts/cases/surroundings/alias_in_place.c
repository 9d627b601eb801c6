// Real run: v = {2, 1}; rescale(v, v) gives inf
void rescale(double *out, const double *in) {
    if (in[0] < 1 || in[0] > 10) return;
    out[0] = 0;
    out[1] = 1 / in[0]; // expect-safe-if: divide-by-zero
}
