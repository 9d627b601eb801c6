// build: arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -c
// GCC's own headers and older CMSIS use what clang lacks.
#include <stdint.h>
static inline void set_status(uint32_t bits) { __asm volatile("vmsr fpscr, %0" : : "r"(bits) : "vfpcc"); }
float scaled(uint8_t code) {
    switch (code) { case UINT8_C(0): return 0; }
    return 1.0f / (code + UINT32_C(1)); // expect-safe: divide-by-zero
}
