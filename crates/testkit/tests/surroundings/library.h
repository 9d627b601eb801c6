/* What a generated library and its surroundings know of each other. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct state { double a; int n; double v[2]; double *ptr; };
struct pair { double first, second; };
/* Each pair is the base of one of these. */
struct triple { struct pair base; double third; };
/* Holds the address of a local for a while. */
struct loan { double *to; };

#define PARAMETERS                                                                                 \
    double *p, double *q, struct state *s, struct pair *pair, int *k, double **out, void *bytes,  \
        struct loan *loan, void (*callback)(void), void (*take)(double), double x

extern double shared;
extern double *shared_pointer;
extern struct loan shared_loan;
double *entry0(PARAMETERS), *entry1(PARAMETERS), *entry2(PARAMETERS);
void sink(double value);

void stub(void);
void stub_fill(double *to);
void stub_look(const double *at);
void stub_use(struct state *s);
double *stub_find(void);
/* Its result may be a local of a call that is still running. */
double *stub_give_back(void);

#ifdef NATIVE
void prepare(void), observe(int line);
#define CHECK(value) { prepare(); volatile double result = value; (void)result; observe(__LINE__); }
#else
#define CHECK(value) { volatile double result = value; (void)result; }
#endif
