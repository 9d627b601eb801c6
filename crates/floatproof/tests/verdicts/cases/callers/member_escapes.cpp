// Callers can set the private members, through code that leaves little trace.
// floatproof flags: --kinds divide-by-zero
class Deduced { double k = 1; public: Deduced(); auto set(double x) { k = x; } double inverse() const; };
Deduced::Deduced() {}
double Deduced::inverse() const { return 1 / k; } // never-safe: divide-by-zero
class Pointed { double k = 1; public: Pointed(); static double Pointed::*field(); double inverse() const; };
Pointed::Pointed() {}
double Pointed::*Pointed::field() { return &Pointed::k; }
double Pointed::inverse() const { return 1 / k; } // never-safe: divide-by-zero
