// A web of recursion ends without losing an alarm.
// floatproof flags: --kinds default
// expect-others-safe by ranges
#define STEP(k) if (n % 13 == k) s = f##k(p + 1, n / 2, *p + s);
static int f0(int *, int, int);
static int f1(int *, int, int);
static int f2(int *, int, int);
static int f3(int *, int, int);
static int f4(int *, int, int);
static int f5(int *, int, int);
static int f6(int *, int, int);
static int f7(int *, int, int);
static int f8(int *, int, int);
static int f9(int *, int, int);
static int f10(int *, int, int);
static int f11(int *, int, int);
static int f0(int *p, int n, int s) {
    STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) STEP(10) STEP(11)
    return *p = s + 1;
}
static int f1(int *p, int n, int s) {
    STEP(0) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) STEP(10) STEP(11)
    return *p = s + 1;
}
static int f2(int *p, int n, int s) {
    STEP(0) STEP(1) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) STEP(10) STEP(11)
    return *p = s + 1;
}
static int f3(int *p, int n, int s) {
    STEP(0) STEP(1) STEP(2) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) STEP(10) STEP(11)
    return *p = s + 1;
}
static int f4(int *p, int n, int s) {
    STEP(0) STEP(1) STEP(2) STEP(3) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) STEP(10) STEP(11)
    return *p = s + 1;
}
static int f5(int *p, int n, int s) {
    STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(6) STEP(7) STEP(8) STEP(9) STEP(10) STEP(11)
    return *p = s + 1;
}
static int f6(int *p, int n, int s) {
    STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(7) STEP(8) STEP(9) STEP(10) STEP(11)
    return *p = s + 1;
}
static int f7(int *p, int n, int s) {
    STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(8) STEP(9) STEP(10) STEP(11)
    return *p = s + 1;
}
static int f8(int *p, int n, int s) {
    STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(9) STEP(10) STEP(11)
    return *p = s + 1;
}
static int f9(int *p, int n, int s) {
    STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(10) STEP(11)
    return *p = s + 1;
}
static int f10(int *p, int n, int s) {
    STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) STEP(11)
    return *p = s + 1;
}
static int f11(int *p, int n, int s) {
    STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) STEP(9) STEP(10)
    return *p = s + 1;
}
double f(int *p, int n) {
    double half = n / 2.0;
    return half / f0(p, n, 0); // never-safe: divide-by-zero
}
