// Real run: gcc evaluates arguments from right to left, so run() gives inf
static int next(int *counter) { return (*counter)++; }
static double ratio(int a, int b) {
    return (double)a / b; // never-safe: divide-by-zero
}
double run(void) { int n = 0; return ratio(next(&n), next(&n)); }
