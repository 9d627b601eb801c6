/* The guards of C++'s local statics, in the Itanium ABI. There is one thread, so none waits.
 *
 * Definitions are weak, so that the build's own ones win. */

__attribute__((weak)) int __cxa_guard_acquire(char *guard) { return !*guard; }

__attribute__((weak)) void __cxa_guard_release(char *guard) { *guard = 1; }
