/* Fortran's intrinsic functions on whole arrays. The caller has set the type and the rank of a result. */

#define EXTENT(ARRAY, AXIS) ((ARRAY)->dimension[AXIS].extent)
#define IS_TRUE(ADDRESS) (*(char *)(ADDRESS) != 0)

static void set_extent(Array *result, int axis, index extent) {
    result->dimension[axis].lower = 1;
    EXTENT(result, axis) = extent < 0 ? 0 : extent;
}

/* Running out of memory ends the run. */
static void create(Array *result) { floatproof_assume(!allocate(result)); }

/* For a result whose elements are copies of those of an array. */
static void create_like(Array *result, const Array *array) {
    if (array->type > FIRST_TEXT) floatproof_unsupported();
    result->element_bytes = array->element_bytes;
    create(result);
}

static long long integer_at(const Array *array, index at) {
    void *from = element(array, at);
    size bytes = array->element_bytes;
    return bytes == 4 ? *(int *)from : bytes == 8 ? *(long long *)from : bytes == 2 ? *(short *)from : *(signed char *)from;
}

static void set_integer(const Array *array, index at, long long value) {
    if (array->element_bytes == 4) *(int *)element(array, at) = value;
    else memcpy(element(array, at), &value, array->element_bytes);
}

long long _FortranASize(const Array *array, char *file, int line) { return count(array); }

long long _FortranASizeDim(const Array *array, int axis, char *file, int line) { return EXTENT(array, axis - 1); }

long long _FortranALboundDim(const Array *array, int axis, char *file, int line) {
    return EXTENT(array, axis - 1) ? array->dimension[axis - 1].lower : 1;
}

_Bool _FortranAAll(const Array *mask, char *file, int line, int axis) {
    for (index at = 0, end = count(mask); at < end; at++)
        if (!IS_TRUE(element(mask, at))) return 0;
    return 1;
}

_Bool _FortranAAny(const Array *mask, char *file, int line, int axis) {
    for (index at = 0, end = count(mask); at < end; at++)
        if (IS_TRUE(element(mask, at))) return 1;
    return 0;
}

long long _FortranACount(const Array *mask, char *file, int line, int axis) {
    long long total = 0;
    for (index at = 0, end = count(mask); at < end; at++) total += IS_TRUE(element(mask, at));
    return total;
}

/* One line of an array along an axis, as an array of its own. */
typedef union { Array array; Vector room; } Line;

static Array *line_of(Line *line, const Array *array, int axis, index number) {
    if (!array) return 0;
    line->array = *array;
    if (!array->rank) return &line->array;
    for (int other = 0; other < array->rank; other++) {
        if (other == axis - 1) continue;
        line->array.base += number % EXTENT(array, other) * array->dimension[other].stride;
        number /= EXTENT(array, other);
    }
    line->array.rank = 1;
    line->array.dimension[0] = array->dimension[axis - 1];
    return &line->array;
}

/* Runs a statement for each line of `array` and of `mask`, which gives the element `at` of `result`. */
#define ALONG_AXIS(STATEMENT) \
    for (int from = 0, to = 0; from < array->rank; from++) \
        if (from != axis - 1) set_extent(result, to++, EXTENT(array, from)); \
    create(result); \
    for (index at = 0, end = count(result); at < end; at++) { \
        Line rooms[2]; \
        Array *values = line_of(rooms, array, axis, at), *chosen = line_of(rooms + 1, mask, axis, at); \
        STATEMENT; \
    }

#define REDUCE(NAME, KIND, T) *(T *)element(result, at) = _FortranA##NAME##KIND(values, file, line, 0, chosen)
#define REDUCTION_ALONG_AXIS(NAME) \
    void _FortranA##NAME##Dim(Array *result, const Array *array, int axis, char *file, int line, Array *mask) { \
        ALONG_AXIS(if (array->type == FLOAT) REDUCE(NAME, Real4, float); \
                   else if (array->type == DOUBLE) REDUCE(NAME, Real8, double); \
                   else if (array->type == INTEGER) REDUCE(NAME, Integer4, int); \
                   else floatproof_unsupported()) \
    }
REDUCTION_ALONG_AXIS(Sum)
REDUCTION_ALONG_AXIS(Product)
REDUCTION_ALONG_AXIS(Maxval)
REDUCTION_ALONG_AXIS(Minval)

void _FortranAAllDim(Array *result, const Array *array, int axis, char *file, int line) {
    const Array *mask = 0;
    ALONG_AXIS(set_integer(result, at, _FortranAAll(values, file, line, 0)))
}

void _FortranAAnyDim(Array *result, const Array *array, int axis, char *file, int line) {
    const Array *mask = 0;
    ALONG_AXIS(set_integer(result, at, _FortranAAny(values, file, line, 0)))
}

void _FortranACountDim(Array *result, const Array *array, int axis, int kind, char *file, int line) {
    const Array *mask = 0;
    result->element_bytes = kind;
    ALONG_AXIS(set_integer(result, at, _FortranACount(values, file, line, 0)))
}

/* The number of the first or the last extreme element, counted from one; zero if there is none. */
#define SEARCH(T) \
    for (index at = 0, end = count(array); at < end; at++) { \
        if (mask && !IS_TRUE(element(mask, at))) continue; \
        T x = *(T *)element(array, at), best = found ? *(T *)element(array, found - 1) : x; \
        if (!found || (best != best ? back || x == x : x == best ? back : greatest ? x > best : x < best)) \
            found = at + 1; \
    }
static index extreme(const Array *array, const Array *mask, _Bool greatest, _Bool back) {
    index found = 0;
    if (array->type == FLOAT) SEARCH(float)
    else if (array->type == DOUBLE) SEARCH(double)
    else if (array->type == INTEGER) SEARCH(int)
    else floatproof_unsupported();
    return found;
}

static void locate(Array *result, const Array *array, int kind, index found) {
    result->element_bytes = kind;
    set_extent(result, 0, array->rank);
    create(result);
    index rest = found - 1;
    for (int axis = 0; axis < array->rank; axis++) {
        set_integer(result, axis, found ? rest % EXTENT(array, axis) + 1 : 0);
        if (found) rest /= EXTENT(array, axis);
    }
}

#define LOCATION(NAME, GREATEST) \
    void _FortranA##NAME(Array *result, const Array *array, int kind, char *file, int line, Array *mask, _Bool back) { \
        locate(result, array, kind, extreme(array, mask, GREATEST, back)); \
    }
#define LOCATIONS(NAME, GREATEST) \
    LOCATION(NAME##Real4, GREATEST) \
    LOCATION(NAME##Real8, GREATEST) \
    LOCATION(NAME##Integer4, GREATEST) \
    void _FortranA##NAME##Dim(Array *result, const Array *array, int kind, int axis, char *file, int line, \
                              Array *mask, _Bool back) { \
        result->element_bytes = kind; \
        ALONG_AXIS(set_integer(result, at, extreme(values, chosen, GREATEST, back))) \
    }
LOCATIONS(Maxloc, 1)
LOCATIONS(Minloc, 0)

/* A vector is a row on the left, and a column on the right. */
#define MATMUL(NAME, A, B, T) \
    void _FortranAMatmul##NAME(Array *result, const Array *a, const Array *b, char *file, int line) { \
        index rows = a->rank == 2 ? EXTENT(a, 0) : 1, columns = b->rank == 2 ? EXTENT(b, 1) : 1; \
        index down = a->dimension[0].stride, along = a->dimension[a->rank - 1].stride; \
        index across = b->dimension[b->rank - 1].stride; \
        set_extent(result, 0, a->rank == 2 ? rows : columns); \
        if (result->rank == 2) set_extent(result, 1, columns); \
        create(result); \
        for (index column = 0; column < columns; column++) \
            for (index row = 0; row < rows; row++) { \
                T sum = 0; \
                for (index at = 0; at < EXTENT(b, 0); at++) \
                    sum += (T)*(A *)(a->base + row * down + at * along) * \
                           (T)*(B *)(b->base + at * b->dimension[0].stride + column * across); \
                ((T *)result->base)[column * rows + row] = sum; \
            } \
    }
MATMUL(Real4Real4, float, float, float)
MATMUL(Real8Real8, double, double, double)
MATMUL(Real4Real8, float, double, double)
MATMUL(Real8Real4, double, float, double)
MATMUL(Integer4Integer4, int, int, int)

/* Fills a result whose extents are set. `FROM` is the address of the value of its element `at`. */
#define GATHER(FROM) \
    create_like(result, array); \
    for (index at = 0, end = count(result); at < end; at++) \
        move(result->base + at * result->element_bytes, FROM, result->element_bytes)

void _FortranATranspose(Array *result, const Array *array, char *file, int line) {
    index rows = EXTENT(array, 1);
    set_extent(result, 0, rows), set_extent(result, 1, EXTENT(array, 0));
    GATHER(array->base + at / rows * array->dimension[0].stride + at % rows * array->dimension[1].stride);
}

void _FortranAReshape(Array *result, const Array *array, const Array *shape, const Array *pad, const Array *order,
                      char *file, int line) {
    if (pad || order) floatproof_unsupported();
    for (int axis = 0; axis < result->rank; axis++) set_extent(result, axis, integer_at(shape, axis));
    GATHER(element(array, at));
}

void _FortranASpread(Array *result, const Array *array, int axis, long long copies, char *file, int line) {
    index before = 1;
    for (int to = 0, from = 0; to < result->rank; to++) {
        set_extent(result, to, to == axis - 1 ? copies : EXTENT(array, from++));
        if (to < axis - 1) before *= EXTENT(result, to);
    }
    GATHER(element(array, at % before + at / (before * copies) * before));
}

void _FortranACshiftVector(Array *result, const Array *array, long long shift, char *file, int line) {
    set_extent(result, 0, EXTENT(array, 0));
    GATHER(element(array, (at + shift % end + end) % end));
}

void _FortranAEoshiftVector(Array *result, const Array *array, long long shift, const Array *boundary, char *file,
                            int line) {
    static const double zero[4];
    if (array->type >= FIRST_TEXT) floatproof_unsupported();
    set_extent(result, 0, EXTENT(array, 0));
    GATHER(at + shift >= 0 && at + shift < end ? element(array, at + shift) : boundary ? boundary->base : (void *)zero);
}

void _FortranAPack(Array *result, const Array *array, const Array *mask, const Array *rest, char *file, int line) {
    if (rest || !mask->rank) floatproof_unsupported();
    set_extent(result, 0, _FortranACount(mask, file, line, 0));
    create_like(result, array);
    for (index at = 0, to = 0, end = count(array); at < end; at++)
        if (IS_TRUE(element(mask, at))) move(element(result, to++), element(array, at), array->element_bytes);
}

/* The state of an array constructor. The result is allocated already if its length is known. */
typedef struct { Array *result; index length; _Bool grows; } Constructor;

/* flang 20 dropped the size of the state from the arguments, so only the first three are read. */
void _FortranAInitArrayConstructorVector(Constructor *state, Array *result, _Bool takes_length) {
    if (takes_length || result->type > FIRST_TEXT) floatproof_unsupported();
    state->result = result, state->length = 0, state->grows = !result->base;
    if (state->grows) set_extent(result, 0, 0), create(result);
}

static void *room_for(Constructor *state, index more) {
    Array *result = state->result;
    size used = state->length * result->element_bytes;
    state->length += more;
    if (state->grows) {
        char *old = result->base;
        set_extent(result, 0, state->length), create(result);
        memcpy(result->base, old, used);
        free(old);
    }
    return result->base + used;
}

void _FortranAPushArrayConstructorValue(Constructor *state, const Array *array) {
    size bytes = state->result->element_bytes;
    if (bytes != array->element_bytes) floatproof_unsupported();
    index end = count(array);
    char *to = room_for(state, end);
    for (index at = 0; at < end; at++) move(to + at * bytes, element(array, at), bytes);
}

void _FortranAPushArrayConstructorSimpleScalar(Constructor *state, const void *value) {
    move(room_for(state, 1), value, state->result->element_bytes);
}
