/* What a generated library and its surroundings know of each other. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct state { double a; int n; double v[2]; double *ptr; };
struct pair { double first, second; };
/* Each pair is the base of one of these. */
struct triple { struct pair base; double third; };

#define PARAMETERS                                                                                 \
    double *p, double *q, struct state *s, struct pair *pair, int *k, double **out, void *bytes,  \
        void (*callback)(void), double x

extern double shared;
extern double *shared_pointer;
double *entry0(PARAMETERS), *entry1(PARAMETERS), *entry2(PARAMETERS);

void stub(void);
void stub_fill(double *to);
void stub_look(const double *at);
void stub_use(struct state *s);
double *stub_find(void);

#ifdef NATIVE
void prepare(void), observe(int line);
#define CHECK(value) { prepare(); volatile double result = value; (void)result; observe(__LINE__); }
#else
#define CHECK(value) { volatile double result = value; (void)result; }
#endif
