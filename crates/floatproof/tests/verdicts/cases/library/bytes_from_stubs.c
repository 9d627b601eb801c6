// Erased flash memory holds NaN.
// floatproof flags: --kinds invalid
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
struct settings { float gain, offset; };
void flash_read(int address, void *to, size_t length);
void sensor_read(float *to, int count);
unsigned char *packet(void);
float stored(void) {
    struct settings all = { 0, 0 };
    flash_read(0, &all, sizeof all);
    return all.offset * 0; // never-safe: invalid
}
float received(void) {
    float x;
    memcpy(&x, packet(), sizeof x);
    return x * 0; // never-safe: invalid
}
float mapped(int file) { return *(float *)mmap(0, 4, PROT_READ, MAP_SHARED, file, 0) * 0; } // never-safe: invalid
float measured(void) {
    float x = 0;
    sensor_read(&x, 1);
    return x * 0; // expect-safe: invalid
}
float scattered(int file) {
    float x = 0;
    readv(file, &(struct iovec){ &x, sizeof x }, 1);
    return x * 0; // never-safe: invalid
}
