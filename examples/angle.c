/* The angle between two vectors. Build with -DREPAIRED for the version that is proved safe. */
#include <math.h>

struct vec3 {
    float x, y, z;
};

static int within_reach(struct vec3 v) {
    return fabsf(v.x) <= 1000 && fabsf(v.y) <= 1000 && fabsf(v.z) <= 1000;
}

static float dot(struct vec3 a, struct vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

float vec_angle(struct vec3 a, struct vec3 b) {
    if (!within_reach(a) || !within_reach(b)) return 0;
    float norms = sqrtf(dot(a, a)) * sqrtf(dot(b, b));
    if (norms < 1e-6f) return 0;
    float cosine = dot(a, b) / norms;
#ifdef REPAIRED
    cosine = fminf(fmaxf(cosine, -1), 1);
#endif
    return acosf(cosine);
}
