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
enum { ALLOCATABLE = 2, FIRST_TEXT = 40, FAILED = 1 };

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

#define REAL(BYTES, T, SUFFIX, HUGE) \
    T fmod##SUFFIX(T, T), fabs##SUFFIX(T), sqrt##SUFFIX(T), scalbln##SUFFIX(T, long), \
        frexp##SUFFIX(T, int *); \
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

REAL(4, float, f, __FLT_MAX__)
REAL(8, double, , __DBL_MAX__)
REDUCTIONS(Integer4, int, -__INT_MAX__ - 1, __INT_MAX__)

static int allocate(Array *array) {
    index bytes = array->element_bytes;
    for (int axis = 0; axis < array->rank; axis++) {
        array->dimension[axis].stride = bytes;
        bytes *= array->dimension[axis].extent;
    }
    array->base = malloc(bytes);
    return array->base ? 0 : FAILED;
}

void _FortranAAllocatableSetBounds(Array *array, int axis, long long lower, long long upper) {
    if (array->base) return;
    array->dimension[axis].lower = upper < lower ? 1 : lower;
    array->dimension[axis].extent = upper < lower ? 0 : upper - lower + 1;
}

int _FortranAAllocatableAllocate(Array *array, _Bool has_status, Array *message, char *file, int line) {
    if (array->type >= FIRST_TEXT) floatproof_unsupported();
    return array->base ? FAILED : allocate(array);
}

int _FortranAAllocatableDeallocate(Array *array, _Bool has_status, Array *message, char *file, int line) {
    if (array->type >= FIRST_TEXT) floatproof_unsupported();
    if (!array->base) return FAILED;
    free(array->base);
    array->base = 0;
    return 0;
}

static void move(void *to, const void *from, size bytes) {
    if (bytes == sizeof(double)) memcpy(to, from, sizeof(double));
    else memcpy(to, from, bytes);
}

/* The two sides may overlap, so the values go through a buffer. */
void _FortranAAssign(Array *to, const Array *from, char *file, int line) {
    if (to->type >= FIRST_TEXT || to->type != from->type) floatproof_unsupported();
    size bytes = to->element_bytes;
    index given = count(from);
    char *values = malloc(given * bytes);
    for (index at = 0; at < given; at++) move(values + at * bytes, element(from, at), bytes);
    if (to->attribute == ALLOCATABLE) {
        int fits = to->base != 0;
        for (int axis = 0; axis < from->rank; axis++)
            fits &= to->dimension[axis].extent == from->dimension[axis].extent;
        if (!fits) {
            free(to->base);
            for (int axis = 0; axis < from->rank; axis++) to->dimension[axis] = from->dimension[axis];
            allocate(to);
        }
    }
    for (index at = 0, end = count(to); at < end; at++)
        move(element(to, at), values + (from->rank ? at * bytes : 0), bytes);
    free(values);
}

void _FortranAAssignTemporary(Array *to, const Array *from, char *file, int line) {
    _FortranAAssign(to, from, file, line);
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
    enum { FLOAT = 27, DOUBLE = 28 };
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
