/* ctype.h. Runs are in the "C" locale, and proofs hold in any. */

#define IN(C, LOW, HIGH) ((C) >= (LOW) && (C) <= (HIGH))
#define IS_UPPER(C) IN(C, 'A', 'Z')
#define IS_LOWER(C) IN(C, 'a', 'z')
#define IS_ALPHA(C) (IS_UPPER(C) || IS_LOWER(C))
#define IS_DIGIT(C) IN(C, '0', '9')
#define IS_XDIGIT(C) (IS_DIGIT(C) || IN(C, 'a', 'f') || IN(C, 'A', 'F'))
#define IS_ALNUM(C) (IS_ALPHA(C) || IS_DIGIT(C))
#define IS_SPACE(C) ((C) == ' ' || IN(C, '\t', '\r'))
#define IS_BLANK(C) ((C) == ' ' || (C) == '\t')
#define IS_PRINT(C) IN(C, ' ', '~')
#define IS_GRAPH(C) IN(C, '!', '~')
#define IS_CNTRL(C) (IN(C, 0, 31) || (C) == 127)
#define IS_PUNCT(C) (IS_GRAPH(C) && !IS_ALNUM(C))

/* The bits of the classes in glibc's table. */
enum {
    BLANK = 1, CNTRL = 2, PUNCT = 4, ALNUM = 8, UPPER = 0x100, LOWER = 0x200, ALPHA = 0x400,
    DIGIT = 0x800, XDIGIT = 0x1000, SPACE = 0x2000, PRINT = 0x4000, GRAPH = 0x8000u
};

static int classes(int c) {
    return IS_BLANK(c) * BLANK | IS_CNTRL(c) * CNTRL | IS_PUNCT(c) * PUNCT | IS_ALNUM(c) * ALNUM |
           IS_UPPER(c) * UPPER | IS_LOWER(c) * LOWER | IS_ALPHA(c) * ALPHA | IS_DIGIT(c) * DIGIT |
           IS_XDIGIT(c) * XDIGIT | IS_SPACE(c) * SPACE | IS_PRINT(c) * PRINT | IS_GRAPH(c) * GRAPH;
}

/* Locales differ only beyond ASCII, and libraries in which value stands for true. */
#define TEST(NAME, CLASS) \
    static int NAME(int c) { \
        if (!floatproof_is_summary()) return IS_##CLASS(c) ? CLASS : 0; \
        int result = floatproof_any_int(); \
        _Bool is_fixed = IN(c, EOF, 127) || CLASS == DIGIT && IN(c, -128, 255); \
        if (is_fixed && !IS_##CLASS(c)) return 0; \
        floatproof_assume(!is_fixed | (result != 0)); \
        return result; \
    }
TEST(isblank, BLANK) TEST(iscntrl, CNTRL) TEST(ispunct, PUNCT) TEST(isalnum, ALNUM)
TEST(isupper, UPPER) TEST(islower, LOWER) TEST(isalpha, ALPHA) TEST(isdigit, DIGIT)
TEST(isxdigit, XDIGIT) TEST(isspace, SPACE) TEST(isprint, PRINT) TEST(isgraph, GRAPH)

/* Within ASCII, only the Turkish I has other cases in some locales. */
#define CASE(NAME, IS_OTHER, STEP) \
    static int NAME(int c) { \
        if (floatproof_is_summary() && (!IN(c, EOF, 127) || c == 'i' || c == 'I')) \
            return IN(c, 0, 255) ? any_int_from(1, 255) : floatproof_any_int(); \
        return IS_OTHER(c) ? c + STEP : IN(c, -128, -2) ? c + 256 : c; \
    }
CASE(toupper, IS_LOWER, -32)
CASE(tolower, IS_UPPER, 32)

/* What glibc's macros index, from -128 to 255. */
#define TABLE(NAME, T, ENTRY) \
    static const T **NAME(void) { \
        static T table[384]; \
        static const T *start; \
        if (floatproof_is_summary()) return floatproof_any_pointer(); \
        for (int c = -128; !start && c < 256; c++) table[128 + c] = ENTRY(c); \
        start = table + 128; \
        return &start; \
    }
TABLE(__ctype_b_loc, unsigned short, classes)
TABLE(__ctype_toupper_loc, int, toupper)
TABLE(__ctype_tolower_loc, int, tolower)
