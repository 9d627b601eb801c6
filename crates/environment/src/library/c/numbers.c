/* Numbers from text. Floats are put together from integers, so that no operation here is a site. */

/* Text that ends at a null character, or after so many. */
typedef struct { const byte *start; size at, limit; } Cursor;

static int peek(const Cursor *text, size ahead) {
    return text->at + ahead < text->limit ? text->start[text->at + ahead] : 0;
}

static _Bool take(Cursor *text, int letter) {
    return tolower(peek(text, 0)) == letter && ++text->at;
}

static _Bool take_word(Cursor *text, const char *word) {
    size start = text->at;
    while (*word && take(text, *word)) word++;
    if (*word) text->at = start;
    return !*word;
}

static void skip_spaces(Cursor *text) {
    for (int c; c = peek(text, 0), IS_SPACE(c);) text->at++;
}

static _Bool take_minus(Cursor *text) { return !take(text, '+') && take(text, '-'); }

static int digit(int c) { return IS_DIGIT(c) ? c - '0' : IS_ALPHA(c) ? (c | 32) - 'a' + 10 : 36; }

static _Bool take_hexadecimal_prefix(Cursor *text, _Bool has_point) {
    _Bool is_there = peek(text, 0) == '0' && (peek(text, 1) | 32) == 'x' &&
                     digit(peek(text, has_point && peek(text, 2) == '.' ? 3 : 2)) < 16;
    text->at += 2 * is_there;
    return is_there;
}

/* Gives whether there is an integer. It saturates at `most`, or for signed ones at -most - 1. */
static _Bool parse_integer(Cursor *text, int base, uint64 most, _Bool is_signed, uint64 *value) {
    _Bool is_negative = take_minus(text), overflows = 0;
    if ((base == 0 || base == 16) && take_hexadecimal_prefix(text, 0)) base = 16;
    if (base == 0) base = peek(text, 0) == '0' ? 8 : 10;
    uint64 magnitude = 0, limit = most + (is_signed && is_negative);
    size start = text->at;
    for (int next; base >= 2 && base <= 36 && (next = digit(peek(text, 0))) < base; text->at++) {
        overflows |= magnitude > (limit - next) / base;
        magnitude = magnitude * base + next;
    }
    *value = overflows ? limit : is_negative ? -magnitude : magnitude;
    return text->at > start;
}

/* The bits of significand * 2^exponent, rounded to nearest. The significand's top bit is set. */
static uint64 round_to_format(uint64 significand, long exponent, int precision, int width) {
    long infinite = (1L << (width - precision)) - 1, biased = exponent + 63 + infinite / 2;
    long dropped = 64 - precision + (biased < 1 ? 1 - biased : 0);
    if (biased >= infinite) return (uint64)infinite << (precision - 1);
    if (dropped > 64) return 0;
    uint64 kept = significand >> 1 >> (dropped - 1), rest = significand << (64 - dropped);
    kept += rest > 1ULL << 63 || rest == 1ULL << 63 && kept & 1;
    return kept + ((uint64)(biased < 1 ? 0 : biased - 1) << (precision - 1));
}

/* The same for significand * 2^twos * 10^tens. What a step drops stays as the lowest bit, so a
 * long significand or a large power of ten can leave the result a few floats off. */
static uint64 scale(uint64 significand, long twos, long tens, int precision, int width) {
    if (!significand) return 0;
    for (; tens > 0; tens--, twos++) {
        for (; significand >> 61; twos++) significand = significand >> 1 | significand & 1;
        significand *= 5;
    }
    for (;; tens++, twos--) {
        for (; !(significand >> 63); twos--) significand <<= 1;
        if (!tens) return round_to_format(significand, twos, precision, width);
        significand = significand / 5 | significand % 5 != 0;
    }
}

static long take_exponent(Cursor *text, int letter) {
    enum { BEYOND_ALL = 1500 };
    size start = text->at;
    uint64 value;
    if (take(text, letter) && parse_integer(text, 10, BEYOND_ALL, 1, &value))
        return value == BEYOND_ALL + 1 ? -BEYOND_ALL : (long)value;
    text->at = start;
    return 0;
}

/* Gives whether there is a float, in the syntax of C or else without its hexadecimal form. */
static _Bool parse_bits(Cursor *text, _Bool is_c, int precision, int width, uint64 *bits) {
    uint64 infinity = (1ULL << (width - precision)) - 1 << (precision - 1), significand = 0;
    *bits = (uint64)take_minus(text) << (width - 1);
    if (take_word(text, "inf")) return take_word(text, "inity"), *bits |= infinity, 1;
    if (take_word(text, "nan")) return *bits |= infinity | infinity >> 1, 1;
    int base = is_c && take_hexadecimal_prefix(text, 1) ? 16 : 10;
    long places = 0;
    _Bool has_digit = 0, has_point = 0;
    for (int next;; text->at++) {
        has_point = has_point || take(text, '.');
        if ((next = digit(peek(text, 0))) >= base) break;
        has_digit = 1;
        if (significand >> 60) significand |= next != 0, places += !has_point;
        else significand = significand * base + next, places -= has_point;
    }
    if (!has_digit) return *bits = 0;
    long exponent = take_exponent(text, base == 16 ? 'p' : 'e');
    *bits |= base == 16 ? scale(significand, exponent + 4 * places, 0, precision, width)
                        : scale(significand, 0, exponent + places, precision, width);
    return 1;
}

#define PARSE(T, PRECISION) \
    static _Bool parse_##T(Cursor *text, _Bool is_c, T *value) { \
        union { uint64 bits; T value; } both; \
        _Bool is_there = parse_bits(text, is_c, PRECISION, 8 * sizeof(T), &both.bits); \
        if (is_there) *value = both.value; \
        return is_there; \
    }
PARSE(float, __FLT_MANT_DIG__)
PARSE(double, __DBL_MANT_DIG__)

/* Runs get the precision and the range of a double. */
static _Bool parse_long_double(Cursor *text, _Bool is_c, long double *value) {
    double narrow;
    _Bool is_there = parse_double(text, is_c, &narrow);
    if (is_there) *value = narrow;
    return is_there;
}

#define CONVERSION(T, ANY, PARSED) { \
        if (floatproof_is_summary()) { \
            if (end) *end = start + any_size_to(__PTRDIFF_MAX__); \
            return ANY; \
        } \
        Cursor text = {start, 0, NO_LIMIT}; \
        T value = 0; \
        skip_spaces(&text); \
        size length = PARSED ? text.at : 0; \
        if (end) *end = start + length; \
        return value; \
    }

#define FLOAT(NAME, T, KIND) \
    static T NAME(const byte *start, const byte **end) \
        CONVERSION(T, any_##KIND(), parse_##KIND(&text, 1, &value))
FLOAT(strtof, float, float)
FLOAT(strtod, double, double)
FLOAT(strtold, long double, long_double)

#define INTEGER(NAME, T, MOST) \
    static T NAME(const byte *start, const byte **end, int base) \
        CONVERSION(uint64, floatproof_any_long_long(), parse_integer(&text, base, MOST, (T)-1 < 0, &value))
INTEGER(strtol, long, __LONG_MAX__)
INTEGER(strtoul, unsigned long, -1UL)
INTEGER(strtoll, long long, __LONG_LONG_MAX__)
INTEGER(strtoull, unsigned long long, -1ULL)

static double atof(const byte *text) { return strtod(text, 0); }
static int atoi(const byte *text) { return strtol(text, 0, 10); }
static long atol(const byte *text) { return strtol(text, 0, 10); }
static long long atoll(const byte *text) { return strtoll(text, 0, 10); }
