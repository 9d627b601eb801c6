// The length of a text is computed, for proofs and for witnesses.
#include <string.h>
double literal(void) {
    return 1.0 / strlen("abc"); // expect-safe: divide-by-zero
}
double empty(const char *text) {
    return 1.0 / strlen(text); // expect: divide-by-zero
}
double with_null(const char *text) {
    return 1.0 / (strlen(text) + 1); // expect-safe: divide-by-zero
}
