static int next(int *counter) { return (*counter)++; }
struct pair { double a, b; };
static struct pair next_pair(int *counter) { return (struct pair){next(counter), 1}; }
static double of_pairs(struct pair p, struct pair q) {
    return p.a / q.a; // never-safe: divide-by-zero
}
double by_struct(void) { int n = 0; return of_pairs(next_pair(&n), next_pair(&n)); }
static double of_choice(int a, int b) {
    return (double)a / b; // never-safe: divide-by-zero
}
double by_choice(int on) { int n = 0; return of_choice(on ? next(&n) : 0, next(&n)); }
double by_sum(void) {
    int n = 0;
    return 1.0 / (n + next(&n) - 1); // never-safe: divide-by-zero
}
double either_way(void) {
    int n = 1;
    return 1.0 / (next(&n) + next(&n) + next(&n)); // expect-safe: divide-by-zero
}
