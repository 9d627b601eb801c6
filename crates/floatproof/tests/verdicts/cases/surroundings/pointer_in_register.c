// A device is given an address, and writes there while a stub waits.
// floatproof flags: --kinds divide-by-zero
struct dma {
    double *volatile dst;
    volatile int go;
};
#define DMA ((struct dma *)0x40020000)
void wait_done(void);
static double samples[2] = {1, 1};
double f(void) {
    double x = 1;
    DMA->dst = &x;
    DMA->go = 1;
    wait_done();
    return 1 / x; // never-safe: divide-by-zero
}
double g(void) {
    DMA->dst = samples;
    DMA->go = 1;
    wait_done();
    return 1 / samples[0]; // never-safe: divide-by-zero
}
