/* The rest of stdlib.h, and clocks. */

#define DIVISION(NAME, T) \
    typedef struct { T quotient, remainder; } NAME##_t; \
    static NAME##_t NAME(T a, T b) { return (NAME##_t){a / b, a % b}; }
DIVISION(div, int)
DIVISION(ldiv, long)
DIVISION(lldiv, long long)

static int posix_memalign(void **result, size alignment, size length) {
    enum { NO_MEMORY = 12 };
    void *object = malloc(length);
    if (object) return *result = object, 0;
    return floatproof_is_summary() ? any_int_from(1, __INT_MAX__) : NO_MEMORY;
}

typedef int Comparison(const void *, const void *);

HELPER byte *any_element(byte *array, size count, size each) {
    return array + any_size_to(count - 1) * each;
}

HELPER void exchange(void *a, void *b, void *spare, size length) {
    copy(spare, a, length), copy(a, b, length), copy(b, spare, length);
}

/* A library may compare any two elements, and leave equal ones in any order. */
static void qsort(byte *array, size count, size each, Comparison *compare) {
    void *spare = __builtin_alloca(each);
    if (floatproof_is_summary()) {
        while (count > 1 && floatproof_any_bool()) {
            byte *a = any_element(array, count, each), *b = any_element(array, count, each);
            compare(a, b);
            exchange(a, b, spare, each);
        }
        return;
    }
    for (size sorted = 1; sorted < count; sorted++)
        for (byte *at = array + sorted * each; at != array && compare(at - each, at) > 0; at -= each)
            exchange(at - each, at, spare, each);
}

static void *bsearch(const void *key, byte *array, size count, size each, Comparison *compare) {
    for (size low = 0, high = count; low < high;) {
        _Bool is_summary = floatproof_is_summary();
        size middle = is_summary ? any_size_to(count - 1) : low + (high - low) / 2;
        int sign = compare(key, array + middle * each);
        if (is_summary && floatproof_any_bool()) break;
        if (!sign && (!is_summary || floatproof_any_bool())) return array + middle * each;
        if (is_summary) continue;
        if (sign < 0) high = middle;
        else low = middle + 1;
    }
    return 0;
}

#if defined __linux__ || defined __LP64__
typedef long seconds;
#else
typedef long long seconds;
#endif

/* A clock can be set to any time, but no witness needs one before 1970. */
HELPER seconds any_seconds(void) {
    seconds now = floatproof_any_long_long();
    floatproof_assume(floatproof_is_summary() | (now >= 0));
    return now;
}

static seconds time(seconds *also) {
    seconds now = any_seconds();
    if (also) *also = now;
    return now;
}

typedef struct { seconds whole; long part; } Time;

HELPER int read_clock(Time *now, size parts) {
    if (floatproof_is_summary() && floatproof_any_bool()) return -1;
    if (!now) return 0;
    now->whole = any_seconds();
    now->part = any_size_to(parts - 1);
    return 0;
}

static int clock_gettime(int clock, Time *now) { return read_clock(now, 1000000000); }

static int gettimeofday(Time *now, void *zone) {
    if (zone && floatproof_is_summary()) write_any_bytes(zone, 2 * sizeof(int));
    return read_clock(now, 1000000);
}
