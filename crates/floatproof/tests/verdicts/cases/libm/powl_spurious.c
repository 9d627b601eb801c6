// floatproof flags: -- --target=x86_64-linux-gnu
long double powl(long double, long double);

// glibc squares the base once too often, and returns the right result.
long double inverse(long double x) {
    if (!(x >= 1e-4000L && x <= 1e-3000L)) return 0;
    return powl(x, -1); // never-safe: overflow
}

// With y = 2^63 - 1/2, glibc raises invalid and returns e.
long double compound(long double y) {
    if (!(y > 0 && y < 0x1p63L)) return 0;
    return powl(1 + 0x1p-63L, y); // never-safe: invalid
}

long double moderate(long double y) {
    if (!(y > 0 && y < 100)) return 0;
    return powl(2, y); // expect-safe: invalid by ranges and symbolic
}
