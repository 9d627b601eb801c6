// Real run: the stub throws the second time, so the library destroys the first element.
#include <memory>
void stub();
static int n = 1;
struct T { T() { stub(); } ~T() { n = 0; } };
void go(T *room) { std::uninitialized_default_construct_n(room, 2); }
double r() { return 1.0 / n; } // never-safe: divide-by-zero

static int m = 1;
struct First { First() {} ~First() { m = 0; } };
struct Second { Second() { stub(); } };
void make() { new std::pair<First, Second>(); }
double s() { return 1.0 / m; } // never-safe: divide-by-zero
