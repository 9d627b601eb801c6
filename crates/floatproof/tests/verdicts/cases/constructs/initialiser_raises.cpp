// The constructors of globals have checks like any other code.
// floatproof flags: --kinds divide-by-zero
static double zero() { return 0; }
double inverse = 1 / zero(); // expect: divide-by-zero
double half = 1 / (zero() + 2); // expect-safe: divide-by-zero
int main() { return inverse > half; }
