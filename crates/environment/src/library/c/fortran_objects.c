/* Fortran's allocation, initialisation and assignment. */

/* The tables that describe a derived type, as flang 19 lays them out. */
typedef struct Derived Derived;
typedef struct { void *base; size element_bytes; int version, codes; } Scalar;
typedef struct { Scalar head; index lower, extent, stride; } Vector;
typedef struct { void *type; long long length; } Addendum;
typedef struct { byte genre; long long value; } Bound;
typedef struct {
    Scalar name;
    byte genre, category, kind, rank;
    uint64 offset;
    Bound length;
    Scalar derived; Addendum after_derived;
    Vector lengths; Addendum after_lengths;
    Scalar bounds; index axes[2][3]; Addendum after_bounds;
    void *initial;
} Component;
struct Derived {
    Vector bindings; Addendum after_bindings;
    Scalar name;
    uint64 bytes;
    Scalar uninstantiated; Addendum after_uninstantiated;
    Vector kinds, lengths, components; Addendum after_components;
    Vector procedures; Addendum after_procedures;
    Vector special; Addendum after_special;
    uint32 special_set;
    _Bool has_parent, needs_no_initialisation, needs_no_destruction, needs_no_finalisation;
};
enum { VERSION_19 = 20180515, IN_PLACE = 1, OWNED = 3, EXPLICIT = 2 };
enum { OF_INTEGERS, OF_REALS, OF_COMPLEX, OF_TEXT, OF_LOGICALS, OF_DERIVED };

static Derived **type_of(const Array *array) {
    if (array->version != VERSION_19) floatproof_unsupported();
    return (Derived **)&array->dimension[array->rank];
}

/* Whether a copy of the bytes is all that assignment does. */
static _Bool is_plain(const Derived *type) {
    const Component *components = type->components.head.base;
    for (index at = 0; at < type->components.extent; at++) {
        const Derived *inner = components[at].derived.base;
        if (components[at].genre == IN_PLACE && inner && !is_plain(inner)) return 0;
    }
    return type->needs_no_destruction && !type->special_set;
}

static _Bool has_plain_elements(const Array *array) {
    return array->type <= FIRST_TEXT || array->type == DERIVED && is_plain(*type_of(array));
}

static void initialise(char *object, const Derived *type) {
    const Component *part = type->components.head.base;
    if (type->procedures.extent || type->lengths.extent) floatproof_unsupported();
    for (index left = type->components.extent; left; left--, part++) {
        char *to = object + part->offset;
        Derived *inner = part->derived.base;
        size bytes = inner ? inner->bytes : part->category == OF_COMPLEX ? 2 * part->kind : part->kind;
        if (part->category == OF_TEXT) bytes *= part->length.genre == EXPLICIT ? part->length.value : 0;
        if (part->genre != IN_PLACE) {
            /* By category, for the kinds 4 and 8. */
            static const byte codes[][2] = {{9, 10}, {27, 28}, {34, 35}, {40, 40}, {14, 15}, {42, 42}};
            _Bool is_number = part->category != OF_TEXT && part->category != OF_DERIVED;
            if (part->genre != OWNED && part->initial || is_number && part->kind != 4 && part->kind != 8)
                floatproof_unsupported();
            Array *array = (Array *)to;
            array->base = 0, array->element_bytes = bytes, array->version = VERSION_19;
            array->rank = part->rank, array->type = codes[part->category][part->kind == 8];
            array->attribute = part->genre == OWNED ? ALLOCATABLE : POINTER;
            array->extra = part->category == OF_DERIVED;
            if (array->extra) *type_of(array) = inner;
            continue;
        }
        const Bound *bounds = part->bounds.base;
        index elements = 1;
        for (int axis = 0; axis < part->rank; axis++) {
            index extent = bounds[2 * axis + 1].value - bounds[2 * axis].value + 1;
            elements *= extent < 0 ? 0 : extent;
        }
        if (part->initial) memcpy(to, part->initial, elements * bytes);
        else if (inner && !inner->needs_no_initialisation)
            for (index at = 0; at < elements; at++) initialise(to + at * bytes, inner);
    }
}

void _FortranAInitialize(const Array *array, char *file, int line) {
    const Derived *type = *type_of(array);
    if (type->needs_no_initialisation) return;
    for (index at = 0, end = count(array); at < end; at++) initialise(element(array, at), type);
}

/* Memory that is not freed changes no value. What lives on is initialised again after this. */
void _FortranADestroy(const Array *array) {
    if (!(*type_of(array))->needs_no_finalisation) floatproof_unsupported();
}

/* Pads with blanks, unless the variable takes the length of the value. */
static void assign_text(Array *to, const Array *from) {
    size length = from->element_bytes;
    if (to->attribute == ALLOCATABLE) to->base = floatproof_allocate(length), to->element_bytes = length;
    copy(to->base, from->base, length < to->element_bytes ? length : to->element_bytes);
    if (length < to->element_bytes) __builtin_memset(to->base + length, ' ', to->element_bytes - length);
}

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
    if (array->base || allocate(array)) return FAILED;
    if (array->type == DERIVED) _FortranAInitialize(array, file, line);
    return 0;
}

int _FortranAAllocatableDeallocate(Array *array, _Bool has_status, Array *message, char *file, int line) {
    if (!array->base) return FAILED;
    if (array->type == DERIVED) _FortranADestroy(array);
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
    if (to->type == FIRST_TEXT && !to->rank) return assign_text(to, from);
    if (to->type != from->type || to->element_bytes != from->element_bytes || !has_plain_elements(to))
        floatproof_unsupported();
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

int _FortranAAllocatableAllocateSource(Array *array, const Array *source, _Bool has_status, Array *message,
                                       char *file, int line) {
    if (array->type != source->type || array->element_bytes != source->element_bytes || !has_plain_elements(array))
        floatproof_unsupported();
    if (array->base || allocate(array)) return FAILED;
    for (index at = 0, end = count(array); at < end; at++)
        move(element(array, at), element(source, source->rank ? at : 0), array->element_bytes);
    return 0;
}

/* Gives an array the shape of another, as for `source=` or `mold=`. */
void _FortranAAllocatableApplyMold(Array *array, const Array *mold, int rank) {
    if (array->type >= FIRST_TEXT || array->type != mold->type) floatproof_unsupported();
    if (array->base) return;
    for (int axis = 0; axis < mold->rank; axis++) array->dimension[axis] = mold->dimension[axis];
}

int _FortranAMoveAlloc(Array *to, Array *from, void *type, _Bool has_status, Array *message, char *file, int line) {
    if (to->type >= FIRST_TEXT || to->type != from->type) floatproof_unsupported();
    if (to == from) return 0;
    to->base = from->base;
    for (int axis = 0; axis < to->rank; axis++) to->dimension[axis] = from->dimension[axis];
    from->base = 0;
    return 0;
}

_Bool _FortranAIsContiguous(const Array *array) {
    index bytes = array->element_bytes;
    _Bool is_packed = 1;
    for (int axis = 0; axis < array->rank; axis++) {
        is_packed &= array->dimension[axis].extent == 1 | array->dimension[axis].stride == bytes;
        bytes *= array->dimension[axis].extent;
    }
    return is_packed || bytes == 0;
}

static void copy_elements(const Array *to, const Array *from) {
    for (index at = 0, end = count(from); at < end; at++)
        move(element(to, at), element(from, at), from->element_bytes);
}

/* A section that is passed to an array of explicit shape goes through a packed copy. */
void _FortranACopyInAssign(Array *packed, const Array *array, char *file, int line) {
    if (array->type > FIRST_TEXT) floatproof_unsupported();
    *packed = *array;
    packed->attribute = ALLOCATABLE;
    for (int axis = 0; axis < array->rank; axis++) packed->dimension[axis] = array->dimension[axis];
    floatproof_assume(!allocate(packed));
    copy_elements(packed, array);
}

void _FortranACopyOutAssign(const Array *array, Array *packed, char *file, int line) {
    if (array) copy_elements(array, packed);
    free(packed->base);
}
