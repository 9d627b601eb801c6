
/* Each test starts from the initial values of all variables. They are copied back if they can be
 * named; otherwise each test gets a process of its own, as one that ends the program always does. */
#ifdef FLOATPROOF_HIDDEN_STATE
#define FLOATPROOF_STATE(X)
#define FLOATPROOF_FORKS(test) 1
#else
#define FLOATPROOF_FORKS(test) (test)->ends_program
#endif
#define FLOATPROOF_SAVE(x)                  \
    static char floatproof_old_##x[sizeof x]; \
    __builtin_memcpy(floatproof_old_##x, (void *)&x, sizeof x);
#define FLOATPROOF_RESTORE(x) __builtin_memcpy((void *)&x, floatproof_old_##x, sizeof x);

extern int floatproof_fork(void) __asm__("fork");
extern int floatproof_waitpid(int, int *, int) __asm__("waitpid");

int main(void) {
    enum { FLOATPROOF_PASSED = 110, FLOATPROOF_FAILED };
    const struct floatproof_test *floatproof_next;
    int floatproof_failed = 0;
    FLOATPROOF_STATE(FLOATPROOF_SAVE)
    for (floatproof_next = floatproof_tests; floatproof_next->run; floatproof_next++) {
        int floatproof_child = 0, floatproof_status = 0;
        FLOATPROOF_STATE(FLOATPROOF_RESTORE)
        floatproof_failures = 0;
        fflush(0);
        if (FLOATPROOF_FORKS(floatproof_next)) floatproof_child = floatproof_fork();
        if (floatproof_child == 0) {
            floatproof_environment();
            floatproof_next->run();
            if (FLOATPROOF_FORKS(floatproof_next))
                return floatproof_failures ? FLOATPROOF_FAILED : FLOATPROOF_PASSED;
        } else if (floatproof_child < 0 ||
                   floatproof_waitpid(floatproof_child, &floatproof_status, 0) < 0) {
            floatproof_failures = 1;
        } else {
            floatproof_failures =
                (floatproof_status == FLOATPROOF_PASSED << 8) == floatproof_next->ends_program;
        }
        if (floatproof_failures) fprintf(stderr, "test %d failed\n", floatproof_next->number);
        floatproof_failed += floatproof_failures > 0;
    }
    printf("%d tests, %d failed\n", (int)(floatproof_next - floatproof_tests), floatproof_failed);
    return floatproof_failed > 0;
}
