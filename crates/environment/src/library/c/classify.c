/* The functions behind the macros of math.h that classify a float, where those are no built-ins. */

/* glibc's and avr-libc's `isinf` give the sign of an infinity, and newlib's gives 1. */
#if defined __linux__ || defined __AVR__
#define NEGATIVE_INFINITY (-1)
#else
#define NEGATIVE_INFINITY 1
#endif

/* glibc, musl and newlib number the classes alike. */
#define CLASSIFY(SUFFIX, T) \
    __attribute__((weak)) int __fpclassify##SUFFIX(T x) { \
        return __builtin_fpclassify(0, 1, 4, 3, 2, x); \
    } \
    __attribute__((weak)) int __isinf##SUFFIX(T x) { \
        return !__builtin_isinf(x) ? 0 : x < 0 ? NEGATIVE_INFINITY : 1; \
    } \
    __attribute__((weak)) int isinf##SUFFIX(T x) { return __isinf##SUFFIX(x); }
CLASSIFY(f, float)
CLASSIFY(d, double)
CLASSIFY(, double)
