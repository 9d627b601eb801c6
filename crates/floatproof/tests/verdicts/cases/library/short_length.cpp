// The length of a buffer may be one byte wide.
// floatproof flags: --kinds invalid
struct Bus {
    virtual void read(void *p, unsigned n) = 0;
    virtual ~Bus();
};
double a(Bus &b) {
    float g = 1;
    b.read(&g, 4);
    return g * 0.0; // never-safe: invalid
}
void rd(void *p, unsigned char n);
double c() {
    float g = 1;
    rd(&g, 4);
    return g * 0.0; // never-safe: invalid
}
struct Dev {
    void rd(unsigned char reg, unsigned char *p, unsigned char n);
};
double d(Dev &v) {
    float g = 1;
    v.rd(1, (unsigned char *)&g, 4);
    return g * 0.0; // never-safe: invalid
}
double e(void (*r)(void *, unsigned char)) {
    float g = 1;
    r(&g, 4);
    return g * 0.0; // never-safe: invalid
}
