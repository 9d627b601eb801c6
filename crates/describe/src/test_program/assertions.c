static int floatproof_failures;

/* Floats must be the same bit for bit, the sign of a zero too; any NaN is as good as another. */
#define FLOATPROOF_EXPECT(holds, format, actual, name, expected)                                 \
    ((holds) ? (void)0                                                                           \
             : (void)(floatproof_failures++, fprintf(stderr, "%s:%d: %s is " format ", not %s\n", \
                                                     __FILE__, __LINE__, name, actual, expected)))
#define EXPECT_FLOAT(x, y)                                                        \
    FLOATPROOF_EXPECT((x) == (y) && !__builtin_signbit(x) == !__builtin_signbit(y), \
                      "%.21Lg", (long double)(x), #x, #y)
#define EXPECT_NAN(x) FLOATPROOF_EXPECT((x) != (x), "%.21Lg", (long double)(x), #x, "NaN")
#define EXPECT_INTEGER(x, y) FLOATPROOF_EXPECT((x) == (y), "%lld", (long long)(x), #x, #y)
