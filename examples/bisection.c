/* Bisection for the square root of 2, after the example in Bagnara, Carlier, Gori and Gotlieb,
 * "Symbolic Path-Oriented Test Data Generation for Floating-Point Programs" (ICST 2013).
 *
 * With the threshold 0 this is a root finder, and every sequence of turns can happen. The paper
 * has -1 (-DSAME_SIGN_ABOVE=-1.0f), which makes most sequences infeasible. */
#ifndef SAME_SIGN_ABOVE
#define SAME_SIGN_ABOVE 0.0f
#endif

static float residual(float x) {
    return x * x - 2.0f;
}

float bisect(float low, float high) {
    float middle = 1.0f;
    while (high - low > 0.0001f) {
        middle = (high + low) / 2.0f;
        if (residual(low) * residual(middle) > SAME_SIGN_ABOVE)
            low = middle;
        else
            high = middle;
    }
    return middle;
}
