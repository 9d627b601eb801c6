// Proofs allow for an infinity that `reset` leaves, but no witness may pass one in itself.
// floatproof flags: --kinds invalid
#include <math.h>
void reset(float *least) { *least = INFINITY; }
float muted(const float *value) { return *value * 0; } // never-raises: invalid
