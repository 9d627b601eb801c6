// Real run: range_init(&r); range_mid(&r) gives NaN
#include <math.h>
struct range { float low, high; };
void range_init(struct range *r) { r->low = INFINITY; r->high = -INFINITY; }
float range_mid(const struct range *r) {
    return r->low / 2 + r->high / 2; // never-safe: invalid
}
