/* What Rust's `alloc` and `core` do not compile with their user's crate. */

static void *rust_realloc(void *old, size old_length, size alignment, size length) {
    void *object = floatproof_allocate(length);
    copy(object, old, old_length < length ? old_length : length);
    free(old);
    return object;
}

typedef struct { size capacity; byte *text; size length; } RustString;

static void rust_clone_string(RustString *to, const RustString *from) {
    size length = from->length;
    *to = (RustString){length, floatproof_allocate(length), length};
    copy(to->text, from->text, length);
}

/* Result<T, ParseFloatError>. The error is 0 for an empty text, and 1 for any other. */
#define FROM_STR(T) \
    typedef struct { _Bool is_error, is_not_empty; T value; } Result_##T; \
    HELPER void from_str_##T(Result_##T *result, const byte *start, size length) { \
        result->is_not_empty = length != 0; \
        if (floatproof_is_summary()) { \
            result->is_error = floatproof_any_bool(), result->value = any_##T(); \
        } else { \
            Cursor text = {start, 0, length}; \
            result->value = 0; \
            result->is_error = !parse_##T(&text, 0, &result->value) || text.at != length; \
        } \
    }
FROM_STR(float)
FROM_STR(double)

static void rust_parse_f64(Result_double *result, const byte *text, size length) {
    from_str_double(result, text, length);
}

static uint64 rust_parse_f32(const byte *text, size length) {
    union { uint64 bits; Result_float result; } both = {0};
    from_str_float(&both.result, text, length);
    return both.bits;
}
