/* The server of native runs, and the functions that instrumented code calls.
 *
 * It reads requests from the socket on its standard input and forks for each. The child lays out
 * the input, gives up its system calls and runs; it records what happens in shared memory, so that
 * the record survives a crash. wire.rs writes the requests and defines the macros. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    CPU_SECONDS = 2,
    WALL_SECONDS = 30,
    STACK_BYTES = 1 << 26,
    HEAP_BYTES = 1 << 30,
    RECORD_WORDS = 1 << 24,
    /* Zeros after each input object, which is what the interpreter reads past its end. */
    SLACK_BYTES = 256,
    /* Lower addresses are null plus an offset; from here to 4 GiB they are taken for devices'. */
    NULL_PAGE = 256,
    KEPT_PRODUCTS = 256,
    FLAGS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW,
};

typedef uint64_t word;
typedef struct { word code, bits[2]; } Datum;
typedef struct { word offset; Datum value; } Cell;
typedef struct { word is_global, index; Cell cell; } Write;
typedef struct { char *start; word size, cleared; } Global;
typedef struct { uint16_t checked, fatal, seen; } Site;
typedef struct { word stub, result_count, write_count; Datum *results; Write *writes; } StubCall;
typedef void Entry(void);

/* The tables of the instrumented code. */
extern Entry *const fp_entries[];
extern const Global fp_globals[];
extern Site fp_sites[];
extern void *fp_real[];
extern const word fp_global_count, fp_function_count;

static struct { word length, ending, events[]; } *record;
static char *stack;
static word *unread;
static int in_setup = 1, trapped;
static char **objects;
static word object_count, stub_call_count, nondets_left, arguments_left, probes_left;
/* The event that is all that the caller wants to see, if any. */
static word goal;
static StubCall *stub_calls, answering;
/* For each stub, the first of stub_calls that it has not passed. The last is for unknown ones. */
static word *next_stub_call;
static Datum *nondets, *arguments;

_Noreturn void fp_end(int ending) {
    record->ending = trapped ? ENDING_CRASHED : ending;
    _exit(0);
}

/* An integer division would trap here. Its result may be any value, so the run goes on and may
 * still raise exceptions. But the real code crashes, so it ends as a crash and covers nothing more. */
void fp_trap(void) { trapped = 1; }

static void note(word event) {
    if (record->length >= RECORD_WORDS) fp_end(ENDING_OVERLIMIT);
    record->events[record->length++] = event;
}

void fp_raise(uint32_t id, uint32_t kinds) {
    Site *site = &fp_sites[id];
    kinds &= in_setup ? 0 : site->checked;
    if (kinds & ~site->seen) note(EVENT_RAISE | (kinds & ~site->seen) << 8 | (word)id << 32);
    site->seen |= kinds;
    for (word kind = 1; kind <= kinds; kind <<= 1)
        if ((kinds & kind) && goal == (EVENT_RAISE | kind << 8 | (word)id << 32)) fp_end(ENDING_MET);
    if (kinds & site->fatal) fp_end(ENDING_EXCEPTION);
}

void fp_clear_flags(void) {
    if (fetestexcept(FLAGS)) feclearexcept(FE_ALL_EXCEPT);
}

void fp_read_flags(uint32_t id, uint32_t kinds) {
    int flags = fetestexcept(FLAGS);
    if (flags & FE_INVALID) kinds |= KIND_INVALID;
    if (flags & FE_DIVBYZERO) kinds |= KIND_DIVIDEBYZERO;
    if (flags & FE_OVERFLOW) kinds |= KIND_OVERFLOW;
    if (flags & FE_UNDERFLOW) kinds |= KIND_UNDERFLOW;
    if (kinds) fp_raise(id, kinds);
}

void fp_probe(uint32_t id, uint32_t truth) {
    if (in_setup) return;
    if (trapped || !probes_left--) fp_end(ENDING_OVERLIMIT);
    word event = EVENT_PROBE | truth << 8 | (word)id << 32;
    note(event);
    if (event == goal) fp_end(ENDING_MET);
}

void fp_result(const void *from, word code) {
    word bits[2] = {0, 0};
    if (in_setup) return;
    memcpy(bits, from, code & 0xff);
    note(EVENT_RESULT), note(bits[0]), note(bits[1]);
}

/* The latest products that a caller may fuse into a sum, with their factors. */
typedef struct { char x[16], y[16], rounded[16]; } Product;
static struct { uint32_t site; _Alignas(16) Product product; } products[KEPT_PRODUCTS];
static word product_count;

void fp_keep_product(uint32_t site, const Product *product) {
    products[product_count % KEPT_PRODUCTS].site = site;
    products[product_count++ % KEPT_PRODUCTS].product = *product;
}

const Product *fp_find_product(uint32_t site, const char *rounded) {
    for (word age = 1; age <= product_count && age <= KEPT_PRODUCTS; age++) {
        word index = (product_count - age) % KEPT_PRODUCTS;
        const Product *it = &products[index].product;
        if (products[index].site == site && !memcmp(it->rounded, rounded, sizeof it->rounded)) return it;
    }
    fp_end(ENDING_UNSUPPORTED);
}

static void unknown_function(void) {}

/* Stores a datum as the type that a code stands for; a missing or unfit one is zero. */
static void put(void *to, word code, const Datum *datum) {
    word class = datum ? datum->code & ~0xff : 0, wanted = code & ~0xff;
    union { word bits[2]; void *pointer; float narrow; double wide; } value = {{0, 0}};
    if (class == CLASS_OBJECT && wanted >= CLASS_NULL) value.pointer = objects[datum->bits[0]] + datum->bits[1];
    if (class == CLASS_FUNCTION && wanted >= CLASS_NULL) value.pointer = unknown_function;
    if (class == wanted && class <= CLASS_FLOAT) memcpy(&value, datum->bits, sizeof value);
    if (class == CLASS_FLOAT && datum->code != code) {
        if (code == (CLASS_FLOAT | 4) && datum->code == (CLASS_FLOAT | 8)) value.narrow = value.wide;
        if (code == (CLASS_FLOAT | 8) && datum->code == (CLASS_FLOAT | 4)) value.wide = value.narrow;
    }
    memcpy(to, &value, code & 0xff);
}

static void put_cell(char *start, word size, const Cell *cell) {
    if (cell->offset > size || size - cell->offset < (cell->value.code & 0xff)) fp_end(ENDING_CRASHED);
    put(start + cell->offset, cell->value.code, &cell->value);
}

static void put_next(void *to, word code, Datum **list, word *left) {
    put(to, code, *left ? (--*left, (*list)++) : NULL);
}

void fp_argument(void *to, word code) { put_next(to, code, &arguments, &arguments_left); }
void fp_nondet(void *to, word code) { put_next(to, code, &nondets, &nondets_left); }
void fp_stub_result(void *to, word code) {
    put_next(to, code, &answering.results, &answering.result_count);
}

void fp_volatile_read(void *to, word code, const char *from) {
    if (!from || (uintptr_t)from - (uintptr_t)stack < STACK_BYTES) memcpy(to, from, code & 0xff);
    else fp_nondet(to, code);
}

void *fp_volatile_target(void *to) {
    static _Alignas(64) char device[4096];
    return (uintptr_t)to >= NULL_PAGE && (uintptr_t)to <= UINT32_MAX ? device : to;
}

/* Starts the call of a stub: makes its writes, and lines up its results. */
void fp_stub(uint32_t stub, char **addresses, word address_count) {
    answering.result_count = 0;
    word *next = &next_stub_call[stub < fp_function_count ? stub : fp_function_count];
    while (*next < stub_call_count && stub_calls[*next].stub != stub) ++*next;
    if (*next == stub_call_count) return;
    answering = stub_calls[(*next)++];
    for (Write *it = answering.writes; it < answering.writes + answering.write_count; it++) {
        if (it->is_global) put_cell(fp_globals[it->index].start, fp_globals[it->index].size, &it->cell);
        else if (it->index < address_count) put_cell(addresses[it->index], UINT64_MAX, &it->cell);
        else fp_end(ENDING_CRASHED);
    }
}

void *fp_real_or(uint32_t function, void *stub) { return fp_real[function] ?: stub; }

void *fp_callee_or(void *pointer, void *stub) {
    for (word index = 0; index < object_count; index++)
        if (pointer == objects[index]) return stub;
    return pointer == unknown_function ? stub : pointer;
}

/* Passes a list in the request. */
static void *list(word *count, size_t each) {
    *count = *unread++;
    void *first = unread;
    unread += *count * each / sizeof(word);
    return first;
}

/* Takes what stubs and nondeterministic values give from now on. */
static void line_up_answers(void) {
    stub_call_count = *unread++;
    stub_calls = calloc(stub_call_count + 1, sizeof *stub_calls);
    next_stub_call = calloc(fp_function_count + 1, sizeof *next_stub_call);
    for (StubCall *it = stub_calls; it < stub_calls + stub_call_count; it++) {
        it->stub = *unread++;
        it->results = list(&it->result_count, sizeof(Datum));
        it->writes = list(&it->write_count, sizeof(Write));
    }
    nondets = list(&nondets_left, sizeof(Datum));
}

static void lay_out_input(void) {
    for (const Global *it = fp_globals; it < fp_globals + fp_global_count; it++)
        if (it->cleared) memset(it->start, 0, it->size);
    word count, *sizes = list(&object_count, sizeof(word));
    objects = calloc(object_count + 1, sizeof *objects);
    for (word index = 0; index < object_count; index++) {
        objects[index] = sizes[index] < HEAP_BYTES ? calloc(sizes[index] + SLACK_BYTES, 1) : NULL;
        if (!objects[index]) fp_end(ENDING_OVERLIMIT);
    }
    for (word index = 0; index < object_count; index++)
        for (Cell *cell = list(&count, sizeof *cell); count--; cell++)
            put_cell(objects[index], sizes[index], cell);
    for (word *id = list(&count, sizeof *id); count--; id++) memset(fp_globals[*id].start, 0, fp_globals[*id].size);
    for (struct { word id; Cell cell; } *it = list(&count, sizeof *it); count--; it++)
        put_cell(fp_globals[it->id].start, fp_globals[it->id].size, &it->cell);
    line_up_answers();
}

static void set_floating_point_environment(void) {
    fesetround(ROUNDING);
#if FLUSH_TO_ZERO && defined __x86_64__
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#elif FLUSH_TO_ZERO
    __builtin_arm_wsr64("fpcr", __builtin_arm_rsr64("fpcr") | 1 << 24);
#endif
}

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW(name) BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##name, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)
#define DENY BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM)
/* Allows a call only if an argument has none of some bits. */
#define ALLOW_WITHOUT(name, argument, bits)                                      \
    BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##name, 0, 4), LOAD(args[argument]),         \
    BPF_JUMP(BPF_JMP | BPF_JSET, bits, 0, 1), DENY, BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)

#ifdef HAS_LIBRARIES
/* The constructors of the user's libraries run before `main`, but after this. They may read files and
 * start threads, as those of BLAS do. Beyond that, only what the server needs is left. */
static void contain_constructors(void) {
    static struct sock_filter rules[] = {
        LOAD(nr),
        ALLOW(exit), ALLOW(exit_group), ALLOW(brk), ALLOW(mmap), ALLOW(munmap), ALLOW(mremap),
        ALLOW(mprotect), ALLOW(madvise), ALLOW(futex), ALLOW(clone), ALLOW(clone3), ALLOW(wait4),
        ALLOW(set_robust_list), ALLOW(rt_sigaction), ALLOW(rt_sigprocmask), ALLOW(rt_sigreturn),
        ALLOW(sched_getaffinity), ALLOW(sched_yield), ALLOW(clock_gettime), ALLOW(clock_nanosleep),
        ALLOW(getpid), ALLOW(gettid), ALLOW(getrandom), ALLOW(uname), ALLOW(sysinfo), ALLOW(prctl),
        ALLOW(setitimer), ALLOW(read), ALLOW(pread64), ALLOW(lseek), ALLOW(fstat), ALLOW(newfstatat),
        ALLOW(getdents64), ALLOW(close),
#ifdef SYS_rseq
        ALLOW(rseq),
#endif
#ifdef SYS_alarm
        ALLOW(alarm),
#endif
        ALLOW_WITHOUT(openat, 2, O_ACCMODE | O_CREAT | O_TRUNC),
        ALLOW_WITHOUT(write, 0, ~0u),     /* only to the socket */
        ALLOW_WITHOUT(prlimit64, 0, ~0u), /* only of this process */
        DENY,
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_DATA, &(struct rlimit){4ull * HEAP_BYTES, 4ull * HEAP_BYTES});
    alarm(WALL_SECONDS);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) _exit(1);
}
__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = contain_constructors;
#endif

/* Stubs keep the program from files, processes and the network. This does the same for libraries
 * that the user links, against accidents: all other system calls fail. */
static void give_up_system_calls(void) {
    static struct sock_filter rules[] = {
        LOAD(nr),
        ALLOW(exit_group), ALLOW(brk), ALLOW(mmap), ALLOW(munmap), ALLOW(mremap), ALLOW(futex),
        DENY,
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) fp_end(ENDING_UNSUPPORTED);
}

/* Records the scalar that the request asks for, if any. All offsets but its own are of pointers. */
static void read_back(void) {
    word count, *offsets = list(&count, sizeof *offsets), bits[2] = {0, 0};
    if (!count) return;
    char *at = objects[*unread++];
    for (; count > 1; count--) memcpy(&at, at + (int64_t)*offsets++, sizeof at);
    memcpy(bits, at + (int64_t)*offsets, *unread & 0xff);
    note(EVENT_READ), note(bits[0]), note(bits[1]);
}

static _Noreturn void run(int has_libraries) {
    close(STDIN_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = CPU_SECONDS}, NULL);
    alarm(WALL_SECONDS);
    if (has_libraries) give_up_system_calls();
    set_floating_point_environment();
    line_up_answers();
    for (word count, *id = list(&count, sizeof *id); count--; id++) fp_entries[*id]();
    in_setup = 0;
    probes_left = *unread++;
    goal = *unread++;
    lay_out_input();
    for (word calls = *unread++; calls--;) {
        Entry *entry = fp_entries[*unread++];
        arguments = list(&arguments_left, sizeof(Datum));
        entry();
        note(EVENT_RETURN);
    }
    read_back();
    fp_end(ENDING_RETURNED);
}

/* Keeps the real functions that come from the user's libraries, and tells whether there are any. */
static int choose_real_functions(void) {
    static const char *const system[] = {"libc.", "libm.", "ld-", "libdl.", "libpthread.", "libgcc_s."};
    int any = 0;
    for (void **real = fp_real; real < fp_real + fp_function_count; real++) {
        Dl_info home;
        if (!*real || !dladdr(*real, &home)) *real = NULL;
        for (size_t index = 0; *real && index < sizeof system / sizeof *system; index++)
            if (!strncmp(basename(home.dli_fname), system[index], strlen(system[index]))) *real = NULL;
        any |= *real != NULL;
    }
    return any;
}

static void transfer(int sending, void *buffer, size_t bytes) {
    for (char *at = buffer; bytes;) {
        ssize_t done = sending ? write(STDIN_FILENO, at, bytes) : read(STDIN_FILENO, at, bytes);
        if (done <= 0) _exit(0);
        at += done, bytes -= done;
    }
}

static void serve(void) {
    int has_libraries = choose_real_functions();
    for (;;) {
        word length;
        transfer(0, &length, sizeof length);
        if (!(unread = realloc(unread, length * sizeof(word)))) _exit(1);
        transfer(0, unread, length * sizeof(word));
        record->length = 0, record->ending = ENDING_EXITED;
        int status;
        pid_t child = fork();
        if (child == 0) run(has_libraries);
        if (child < 0 || waitpid(child, &status, 0) < 0) _exit(1);
        if (WIFSIGNALED(status)) {
            int late = WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM;
            record->ending = late ? ENDING_OVERLIMIT : ENDING_CRASHED;
        }
        if (record->length > RECORD_WORDS) record->length = 0, record->ending = ENDING_CRASHED;
        record->length++;
        transfer(1, record, (record->length + 1) * sizeof(word));
    }
}

/* Memory with a page on each side that nothing may touch. */
static void *map(size_t bytes, int sharing) {
    size_t page = sysconf(_SC_PAGESIZE);
    char *start = mmap(NULL, bytes + 2 * page, PROT_NONE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED || mprotect(start + page, bytes, PROT_READ | PROT_WRITE)) _exit(1);
    return start + page;
}

int main(void) {
    static ucontext_t context;
    alarm(0);
    record = map(sizeof *record + RECORD_WORDS * sizeof(word), MAP_SHARED);
    stack = map(STACK_BYTES, MAP_PRIVATE);
    setrlimit(RLIMIT_DATA, &(struct rlimit){HEAP_BYTES, HEAP_BYTES});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    /* On a stack of known extent, a volatile read can tell a local from anything else. */
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(&context, serve, 0);
    return setcontext(&context);
}
