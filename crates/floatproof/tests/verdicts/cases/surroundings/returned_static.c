// Real run: config()->gain = 0; inverse() gives inf
struct config { double gain; };
static struct config current = {2};
struct config *config(void) { return &current; }
double inverse(void) {
    return 1 / current.gain; // expect-safe-if: divide-by-zero
}
