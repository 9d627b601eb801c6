// The growth of a balance over a short time, for each unit of rate: (e^x - 1) / x.
//
//   floatproof accuracy growth.c                              finds an input that loses most digits
//   floatproof accuracy growth.c --max-ulps 20 -- -DREPAIRED  proves the repair
#include <math.h>

double growth(double x) {
    if (!(x >= 1e-9 && x <= 1)) return 1;
#ifdef REPAIRED
    return expm1(x) / x;
#else
    return (exp(x) - 1) / x;
#endif
}
