/* What flang's run-time library does, for the calls that compute or move numbers.
 *
 * Reductions go through the elements in order and in their own precision, as gfortran's do.
 * Whatever is not modelled here calls floatproof_unsupported. */
typedef __PTRDIFF_TYPE__ index;

void *memcpy(void *, const void *, size);

/* CFI_cdesc_t of ISO_Fortran_binding.h. */
typedef struct {
    char *base;
    size element_bytes;
    int version;
    unsigned char rank, type, attribute, extra;
    struct { index lower, extent, stride; } dimension[];
} Array;

/* Codes of types from FIRST_TEXT on are those of strings and of derived types. */
enum { INTEGER = 9, FLOAT = 27, DOUBLE = 28, FIRST_TEXT = 40, DERIVED = 42 };
enum { POINTER = 1, ALLOCATABLE = 2, FAILED = 1 };

static index count(const Array *array) {
    if (array->rank == 1) return array->dimension[0].extent;
    index total = 1;
    for (int axis = 0; axis < array->rank; axis++) total *= array->dimension[axis].extent;
    return total;
}

static void *element(const Array *array, index at) {
    if (array->rank == 1) return array->base + at * array->dimension[0].stride;
    char *address = array->base;
    for (int axis = 0; axis < array->rank; axis++) {
        address += at % array->dimension[axis].extent * array->dimension[axis].stride;
        at /= array->dimension[axis].extent;
    }
    return address;
}

/* These give a scalar, so an axis can only be that of a vector. */
#define REDUCTION(NAME, T, START, STEP) \
    T _FortranA##NAME(const Array *array, char *file, int line, int axis, Array *mask) { \
        T result = START; \
        for (index at = 0, end = count(array), first = 1; at < end; at++) { \
            if (mask && !*(char *)element(mask, at)) continue; \
            T x = *(T *)element(array, at); \
            STEP; \
            first = 0; \
        } \
        return result; \
    }

#define REDUCTIONS(KIND, T, LEAST, GREATEST) \
    REDUCTION(Sum##KIND, T, 0, result += x) \
    REDUCTION(Product##KIND, T, 1, result *= x) \
    REDUCTION(Maxval##KIND, T, LEAST, if (first || x > result || result != result) result = x) \
    REDUCTION(Minval##KIND, T, GREATEST, if (first || x < result || result != result) result = x) \
    T _FortranADotProduct##KIND(const Array *a, const Array *b, char *file, int line) { \
        if (a->type != b->type) floatproof_unsupported(); \
        T result = 0; \
        for (index at = 0; at < a->dimension[0].extent; at++) \
            result += *(T *)element(a, at) * *(T *)element(b, at); \
        return result; \
    }

#define REAL(BYTES, T, SUFFIX, HUGE, TINY, DIGITS) \
    T fmod##SUFFIX(T, T), fabs##SUFFIX(T), sqrt##SUFFIX(T), scalbln##SUFFIX(T, long), \
        frexp##SUFFIX(T, int *), nextafter##SUFFIX(T, T); \
    REDUCTIONS(Real##BYTES, T, -HUGE, HUGE) \
    T _FortranAModReal##BYTES(T a, T p, char *file, int line) { return fmod##SUFFIX(a, p); } \
    T _FortranAModuloReal##BYTES(T a, T p, char *file, int line) { \
        T rest = fmod##SUFFIX(a, p); \
        return rest != 0 && (rest < 0) != (p < 0) ? rest + p : rest; \
    } \
    T _FortranAScale##BYTES(T x, long long power) { return scalbln##SUFFIX(x, power); } \
    int _FortranAExponent##BYTES##_4(T x) { \
        int exponent = 0; \
        return __builtin_isfinite(x) ? frexp##SUFFIX(x, &exponent), exponent : __INT_MAX__; \
    } \
    T _FortranAFraction##BYTES(T x) { \
        int exponent; \
        return __builtin_isfinite(x) ? frexp##SUFFIX(x, &exponent) : __builtin_nanf(""); \
    } \
    T _FortranASetExponent##BYTES(T x, long long power) { \
        return scalbln##SUFFIX(_FortranAFraction##BYTES(x), power); \
    } \
    T _FortranARRSpacing##BYTES(T x) { \
        return scalbln##SUFFIX(fabs##SUFFIX(_FortranAFraction##BYTES(x)), DIGITS); \
    } \
    T _FortranASpacing##BYTES(T x) { \
        if (!__builtin_isfinite(x)) return __builtin_nanf(""); \
        static const T finest = TINY * (1LL << DIGITS); \
        if (fabs##SUFFIX(x) < finest) return TINY; \
        return scalbln##SUFFIX(1, _FortranAExponent##BYTES##_4(x) - DIGITS); \
    } \
    T _FortranANearest##BYTES(T x, _Bool upward) { \
        return nextafter##SUFFIX(x, upward ? __builtin_inff() : -__builtin_inff()); \
    } \
    T _FortranANorm2_##BYTES(const Array *array, char *file, int line, int axis) { \
        T scale = 0, squares = 0; \
        for (index at = 0, end = count(array); at < end; at++) { \
            T x = fabs##SUFFIX(*(T *)element(array, at)); \
            if (x == 0) continue; \
            T ratio = x > scale ? scale / x : x / scale; \
            squares = x > scale ? 1 + squares * ratio * ratio : squares + ratio * ratio; \
            scale = x > scale ? x : scale; \
        } \
        return scale * sqrt##SUFFIX(squares); \
    }

REAL(4, float, f, __FLT_MAX__, __FLT_MIN__, __FLT_MANT_DIG__)
REAL(8, double, , __DBL_MAX__, __DBL_MIN__, __DBL_MANT_DIG__)
REDUCTIONS(Integer4, int, -__INT_MAX__ - 1, __INT_MAX__)

/* A complex number to an integer power: by repeated squaring, and then the inverse if it is negative. */
#define POWER(NAME, T, N) \
    _Complex T _FortranA##NAME(_Complex T base, N exponent) { \
        _Complex T result = 1; \
        for (uint64 bits = exponent < 0 ? -(uint64)exponent : exponent; bits;) { \
            if (bits & 1) result *= base; \
            if (bits >>= 1) base *= base; \
        } \
        return exponent < 0 ? (_Complex T)1 / result : result; \
    }
POWER(cpowi, float, int)
POWER(zpowi, double, int)

/* Witnesses take only what a generator of so many bits gives. */
#define RANDOM(T, LEAST) \
    T x = floatproof_any_##T(); \
    floatproof_assume((x >= 0) & (x < 1) & (floatproof_is_summary() | (x == 0) | (x >= LEAST))); \
    *(T *)element(array, at) = x == 0 ? 0 : x
void _FortranARandomNumber(const Array *array, char *file, int line) {
    for (index at = 0, end = count(array); at < end; at++)
        if (array->type == FLOAT) { RANDOM(float, 0x1p-24f); }
        else if (array->type == DOUBLE) { RANDOM(double, 0x1p-53); }
        else floatproof_unsupported();
}

/* `read` takes "Inf" and "NaN", and leaves its target alone at a null value or an error. */
#define INPUT(NAME, T, COUNT, ANY) \
    _Bool _FortranAioInput##NAME(void *statement, T *to) { \
        for (int part = 0; part < COUNT; part++) \
            if (!floatproof_is_summary() || floatproof_any_bool()) to[part] = ANY(); \
        return !floatproof_is_summary() || floatproof_any_bool(); \
    }
INPUT(Real32, float, 1, any_float)
INPUT(Real64, double, 1, any_double)
INPUT(Complex32, float, 2, any_float)
INPUT(Complex64, double, 2, any_double)

/* The statement may be unformatted, so proofs allow for any bits. */
_Bool _FortranAioInputDescriptor(void *statement, const Array *array) {
    if (array->type > FIRST_TEXT) floatproof_unsupported();
    for (index at = 0, end = count(array); at < end; at++) {
        void *to = element(array, at);
        if (floatproof_is_summary()) write_any_bytes(to, array->element_bytes);
        else if (array->type == FLOAT) *(float *)to = any_float();
        else if (array->type == DOUBLE) *(double *)to = any_double();
        else receive(to, array->element_bytes, array->element_bytes);
    }
    return !floatproof_is_summary() || floatproof_any_bool();
}
