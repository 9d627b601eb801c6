// A square is 0, 1, 2 or 4 modulo 7. The solver sees that in the bits.
double never(unsigned char n) { return 1.0 / (n * n % 7 - 3); } // expect-safe: divide-by-zero by symbolic
double sometimes(unsigned char n) { return 1.0 / (n * n % 7 - 4); } // expect: divide-by-zero
