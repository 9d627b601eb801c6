// Real run: dma_wait writes 0 into the buffer that dma_start was given
void dma_start(unsigned short *buffer);
void dma_wait(void);
static unsigned short sample;
void init(void) { dma_start(&sample); }
float resistance(void) {
    if (sample == 0) return 0;
    dma_wait();
    return 4095.0f / sample; // never-safe: divide-by-zero
}
