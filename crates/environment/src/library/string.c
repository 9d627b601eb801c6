/* The functions of string.h that have bodies.
 *
 * Definitions are weak, so that the build's own ones win. */
typedef __SIZE_TYPE__ size;

__attribute__((weak)) size strlen(const char *text) {
    size length = 0;
    while (text[length]) length++;
    /* No object is larger, so this changes nothing. It gives proofs a bound. */
    return length & __PTRDIFF_MAX__;
}
