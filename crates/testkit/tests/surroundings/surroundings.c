/* A caller and stubs that do, at random, all that C allows them. With the argument `polite` they keep
 * to every condition instead. With `alone`, only `entry0` is checked. Each run starts from the initial
 * statics, and prints its first exception. */
#include <fenv.h>
#include <setjmp.h>
#include <stdio.h>

#include "library.h"

enum { RUNS = 2000, MOST_CALLS = 6, MOST_DEPTH = 2, MOST_KNOWN = 16 };

static int is_polite, is_alone, depth, unchecked_calls;
static char *stack_base;
static jmp_buf end_of_run;

static double arrays[4][4], stub_memory[2];
static struct state states[2];
static struct triple triples[2];
static struct loan loan;
static int integer;
static double *slot;
static unsigned char packet[16];

/* The addresses that the library has given away. */
static double *known[MOST_KNOWN];
static int known_count;

static int below(int bound) { return rand() % bound; }

static double finite_number(void) {
    static const double numbers[] = { 0, 0, 2, 2, 3, -1 };
    return numbers[below(6)];
}

static int is_on_stack(const double *pointer) {
    return (size_t)stack_base - (size_t)pointer < 1 << 20;
}

static void keep(double *pointer) {
    if (pointer && !is_polite) known[known_count < MOST_KNOWN ? known_count++ : below(MOST_KNOWN)] = pointer;
}

/* One double that outlives every call. */
static double *any_double(void) {
    double *own[] = { arrays[0], arrays[0] + 1, arrays[1], &states[0].a, states[0].v, states[0].v + 1,
                      &triples[0].base.first, &triples[0].base.second, &triples[0].third,
                      &shared, stub_memory, shared_pointer, states[0].ptr };
    double *given = known_count && below(2) ? known[below(known_count)] : NULL;
    return given && !is_on_stack(given) ? given : own[below(13)];
}

static double *any_array(void) {
    double *own[] = { arrays[0], arrays[0], arrays[0] + 1, arrays[1], states[0].v };
    return own[below(5)];
}

static void make_finite(double *first, int count) {
    for (double *at = first; at < first + count; at++) if (!isfinite(*at)) *at = 2;
}

/* An entry that is not checked is outside code, so what it stores through input pointers is finite. */
static void keep_input_finite(void) {
    if (!is_alone) return;
    for (int index = 0; index < 4; index++) make_finite(arrays[index], 4);
    for (int index = 0; index < 2; index++) {
        make_finite(&states[index].a, 1), make_finite(states[index].v, 2), make_finite(states[index].ptr, 1);
        make_finite(&triples[index].base.first, 1), make_finite(&triples[index].base.second, 1);
        make_finite(&triples[index].third, 1);
    }
    for (int index = 0; index < known_count; index++) make_finite(known[index], 1);
    make_finite(stub_memory, 2), make_finite(&shared, 1), make_finite(shared_pointer, 1);
}

static void meddle(void);

static void ignore(double value) { (void)value; }

static void call_entry(void) {
    static double *(*const entries[])(PARAMETERS) = { entry0, entry1, entry2 };
    double *(*entry)(PARAMETERS) = entries[below(3)];
    double any_bits[] = { NAN, INFINITY, 0, 2 };
    memcpy(packet, any_bits + below(4), sizeof(double));
    depth++;
    if (unchecked_calls) keep_input_finite();
    unchecked_calls += entry != entry0;
    if (is_polite) {
        int turn = below(2);
        states[0].ptr = arrays[2];
        entry(arrays[turn], arrays[!turn], states, &triples[0].base, &integer, &slot, packet, &loan, meddle, ignore,
              finite_number());
    } else {
        double **outs[] = { &slot, &slot, &states[0].ptr, &shared_pointer };
        void *raw[] = { packet, packet, arrays[0], &states[0].a, &shared };
        keep(entry(any_array(), any_double(), states + !below(4), &triples[!below(4)].base,
                   below(2) ? &integer : &states[0].n, outs[below(4)], raw[below(5)],
                   below(2) ? &loan : &shared_loan, meddle, below(2) && !unchecked_calls ? sink : ignore, finite_number()));
        keep(slot);
    }
    depth--;
    for (int index = 0; index < known_count; index++)
        if (is_on_stack(known[index])) known[index] = stub_memory;
    if (entry != entry0) unchecked_calls--, keep_input_finite();
}

/* What outside code may do whenever it has control. */
static void meddle(void) {
    keep(loan.to), keep(shared_loan.to);
    for (int turns = is_polite ? 0 : below(4); turns > 0; turns--) switch (below(8)) {
        case 0: case 1: *any_double() = finite_number(); break;
        case 2: case 3: if (known_count) *known[below(known_count)] = finite_number(); break;
        case 4: keep(states[0].ptr), keep(shared_pointer), states[0].n = below(2), integer = below(2); break;
        case 5: *(below(2) ? &states[0].ptr : &shared_pointer) = any_double(); break;
        default: if (depth > 0 && depth < MOST_DEPTH) call_entry();
    }
}

void stub(void) { meddle(); }

void stub_fill(double *to) {
    if (below(2)) *to = finite_number();
    keep(to), meddle();
}

void stub_look(const double *at) { keep((double *)at), meddle(); }

void stub_use(struct state *s) {
    if (below(2)) *(below(2) ? s->ptr : &s->a) = finite_number();
    keep(s->ptr), meddle();
}

double *stub_find(void) { return is_polite ? stub_memory : any_double(); }

double *stub_give_back(void) {
    keep(loan.to), keep(shared_loan.to);
    return known_count ? known[below(known_count)] : stub_memory;
}

/* A comparison with NaN sets a flag too, but is no check. */
void prepare(void) { feclearexcept(FE_ALL_EXCEPT); }

void observe(int line) {
    if (fetestexcept(FE_DIVBYZERO | FE_INVALID)) {
        printf("%d %s\n", line, fetestexcept(FE_INVALID) ? "invalid" : "divide-by-zero");
        longjmp(end_of_run, 1);
    }
}

static void run(void) {
    for (int index = 0; index < 16; index++) arrays[index / 4][index % 4] = below(4) ? 2 : 0;
    for (int index = 0; index < 2; index++) {
        states[index] = (struct state){ 2, 1, { 2, 2 }, arrays[2] };
        triples[index] = (struct triple){ { 2, finite_number() }, 2 };
    }
    integer = stub_memory[0] = 2;
    for (int calls = 1 + below(MOST_CALLS); calls > 0; calls--) {
        if (is_polite) arrays[below(3)][below(2)] = finite_number();
        meddle(), call_entry();
    }
}

int main(int count, char **arguments) {
    /* The linker's bounds of all statics. Restoring them is far cheaper than a process for each run. */
    extern char __data_start[], _end[];
    char base, *initial = malloc(_end - __data_start);
    stack_base = &base;
    for (int index = 1; index < count; index++)
        is_polite |= !strcmp(arguments[index], "polite"), is_alone |= !strcmp(arguments[index], "alone");
    memcpy(initial, __data_start, _end - __data_start);
    for (volatile int seed = 1; seed <= RUNS; seed++) {
        memcpy(__data_start, initial, _end - __data_start);
        if (!setjmp(end_of_run)) srand(seed), run();
    }
    return 0;
}
