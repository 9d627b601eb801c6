// build: arm-none-eabi-gcc -mcpu=cortex-m0 -c
#include <stdint.h>
float by_type(void) {
    return 1.0f / _Generic((int32_t)0, long: 0, default: 1); // expect: divide-by-zero
}
float by_size(void) {
    return 1.0f / (sizeof(int_fast8_t) - 4); // expect: divide-by-zero
}
