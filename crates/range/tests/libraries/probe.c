/* Calls a math library: reads requests from standard input, and writes each result with its flags.
 * `calls.h` is written by the test, and holds a case for each function and format. */
#define _GNU_SOURCE
#include <math.h>
#include <stdint.h>

typedef union { float f; double d; long double l; int64_t n; uint8_t bytes[16]; } value;
/* Roundings are numbered nearest, up, down, toward zero. */
typedef struct { uint32_t call, rounding, flush, unused; value operands[3]; } request;
/* The flags are invalid, divide-by-zero, overflow and underflow, from the lowest bit up. */
typedef struct { value result; uint32_t flags, unused[3]; } reply;

#if defined __arm__
/* A bare-metal library has no system calls, so Linux's are made here, for qemu to serve. */
static long call_system(long number, long first, void *second, long third) {
    register long r0 __asm__("r0") = first, r2 __asm__("r2") = third, r7 __asm__("r7") = number;
    register void *r1 __asm__("r1") = second;
    __asm__ volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r7) : "memory");
    return r0;
}
#define read(...) call_system(3, __VA_ARGS__)
#define write(...) call_system(4, __VA_ARGS__)
int main(void);
void _start(void) { call_system(1, main(), 0, 0); }
#else
#include <fenv.h>
#include <unistd.h>
#endif

#if defined __arm__ && defined __ARM_FP
static void enter(const request *r) { __builtin_arm_set_fpscr(r->rounding << 22 | r->flush << 24); }
static uint32_t leave(void) { return __builtin_arm_get_fpscr() & 15; }
#elif defined __arm__
static void enter(const request *r) {}
static uint32_t leave(void) { return 0; }
#else
static void enter(const request *r) {
    fesetenv(FE_DFL_ENV);
    fesetround((int[]){FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[r->rounding]);
#if defined __x86_64__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | (r->flush ? 0x8040 : 0));
#else
    __builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | r->flush << 24);
#endif
}
static uint32_t leave(void) {
    int raised = fetestexcept(FE_ALL_EXCEPT);
    return !!(raised & FE_INVALID) | !!(raised & FE_DIVBYZERO) << 1 |
           !!(raised & FE_OVERFLOW) << 2 | !!(raised & FE_UNDERFLOW) << 3;
}
#endif

static void call(uint32_t which, const value *x, value *y) {
    int stored;
    value whole;
    switch (which) {
#include "calls.h"
    }
}

enum { BATCH = 1024 };
static request requests[BATCH];
static reply replies[BATCH];

/* Both streams are files, so only the last read is short. */
int main(void) {
    long count;
    while ((count = read(0, requests, sizeof requests) / (long)sizeof *requests) > 0) {
        for (long i = 0; i < count; i++) {
            enter(&requests[i]);
            call(requests[i].call, requests[i].operands, &replies[i].result);
            replies[i].flags = leave();
        }
        long size = count * sizeof *replies;
        if (write(1, replies, size) != size) return 1;
    }
    return 0;
}
