/* The primitives that bodies are written with. `table.rs` gives them their meaning.
 *
 * A body may have two parts. Runs take the exact one, which gives only what the real function can.
 * Proofs take the summary, which allows for all that any implementation may do. */
typedef __SIZE_TYPE__ size;
typedef __PTRDIFF_TYPE__ ptrdiff;
typedef __UINT32_TYPE__ uint32;
typedef unsigned long long uint64;
typedef unsigned char byte;

/* A nondeterministic value is named after the function that holds it, so helpers are inlined. */
#define HELPER static inline __attribute__((always_inline))
#define copy __builtin_memmove
#define EOF (-1)
#define NO_LIMIT ((size)-1)

_Bool floatproof_is_summary(void), floatproof_any_bool(void);
void floatproof_assume(_Bool), floatproof_unsupported(void), *floatproof_any_pointer(void);
byte floatproof_any_byte(void);
short floatproof_any_short(void);
int floatproof_any_int(void);
long floatproof_any_long(void);
long long floatproof_any_long_long(void);
uint32 floatproof_any_uint32(void);
size floatproof_any_size(void);
/* These are finite, as inputs are. */
float floatproof_any_float(void);
double floatproof_any_double(void);
long double floatproof_any_long_double(void);

void *malloc(size), free(void *);
/* The C++ operator, which never gives null. */
void *floatproof_allocate(size);

HELPER int any_int_from(int low, int high) {
    int value = floatproof_any_int();
    floatproof_assume((value >= low) & (value <= high));
    return value;
}

HELPER size any_size_to(size most) {
    size value = floatproof_any_size();
    floatproof_assume(value <= most);
    return value;
}

/* A finite number, an infinity or a quiet NaN. */
#define ANY_NUMBER(NAME, T) \
    HELPER T any_##NAME(void) { \
        static const T infinity = __builtin_inff(), nan = __builtin_nanf(""); \
        if (!floatproof_any_bool()) return floatproof_any_##NAME(); \
        T special = floatproof_any_bool() ? infinity : nan; \
        return floatproof_any_bool() ? -special : special; \
    }
ANY_NUMBER(float, float)
ANY_NUMBER(double, double)
ANY_NUMBER(long_double, long double)

/* For summaries: writes any bits, as fresh memory holds, to at most so many bytes. */
HELPER void write_any_bytes(void *to, size most) {
    size length = any_size_to(most);
    copy(to, __builtin_alloca(length), length);
}

/* Writes bytes from outside. They are drawn in words where those fit, since a search finds a float
 * sooner so. Past the first few they are all alike, which keeps witnesses short. */
HELPER void receive(void *buffer, size length, size most) {
    enum { DRAWN = 256 };
    if (floatproof_is_summary()) return write_any_bytes(buffer, most);
    byte *to = buffer;
    for (size at = 0; at < length && at < DRAWN;)
        if (length % 8 == 0) *(long long *)(to + at) = floatproof_any_long_long(), at += 8;
        else if (length % 4 == 0) *(uint32 *)(to + at) = floatproof_any_uint32(), at += 4;
        else to[at++] = floatproof_any_byte();
    if (length > DRAWN) __builtin_memset(to + DRAWN, floatproof_any_byte(), length - DRAWN);
}
