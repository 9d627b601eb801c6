// The first call keeps the addresses that it finds in globals, and the second writes there.
// floatproof flags: --kinds divide-by-zero
extern double *one, *other;
void stub(void);
static double y;
int main(void) {
    double x;
    one = &x, other = &y;
    stub();
    one = other = 0;
    x = y = 1;
    stub();
    volatile double a = 1 / x; // never-safe: divide-by-zero
    volatile double b = 1 / y; // never-safe: divide-by-zero
}
