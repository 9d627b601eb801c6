// floatproof flags: --kinds divide-by-zero --function inverse
static double gain = 1;
double inverse(void) { return 1 / gain; } // never-safe: divide-by-zero
int main(void) { gain = 0; return inverse() > 0; }
