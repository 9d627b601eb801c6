// The caller has set exceptions(failbit), and a manipulator is a function like any other.
// floatproof flags: --kinds divide-by-zero
#include <iostream>
static double loaded = 1, written = 1, set;
void load(std::istream &in) { int n; loaded = 0; in >> n; loaded = 1; }
void save(std::ostream &out) { written = 0; out << 1; written = 1; }
static std::ios_base &zero(std::ios_base &stream) { set = 0; return stream; }
double after_load() { return 1 / loaded; } // never-safe: divide-by-zero
double after_save() { return 1 / written; } // never-safe: divide-by-zero
double manipulated() { set = 1; std::cout << zero; return 1 / set; } // never-safe: divide-by-zero
