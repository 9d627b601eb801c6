/* A collision-avoidance task for a small unmanned aircraft, called once a second. It has no
 * parameters: other modules fill in the globals. Written after the description of such a task in
 * Bagnara, Carlier, Gori and Gotlieb, "Symbolic Path-Oriented Test Data Generation for
 * Floating-Point Programs" (ICST 2013). */
#include <math.h>
#include <stdint.h>

#ifndef TRAFFIC_SLOTS
#define TRAFFIC_SLOTS 5
#endif

#define STALE_AFTER_MS 4000u
#define CAUTION_SECONDS 12.0f
#define EVADE_SECONDS 6.0f
#define BUBBLE_METRES 15.0f
#define NEVER_SECONDS 1000.0f

enum alert { CLEAR, CAUTION, EVADE };

struct aircraft {
    float east, north, altitude; /* m */
    float speed, climb;          /* m/s */
    float heading;               /* rad, clockwise from north */
    uint32_t heard_at_ms;
};

struct own_state {
    float east, north, altitude;
    float east_speed, north_speed, climb;
};

struct own_state own;
struct aircraft traffic[TRAFFIC_SLOTS];
enum alert alerts[TRAFFIC_SLOTS];
uint32_t clock_ms;

/* Updates the alert for one other aircraft. */
void assess(const struct aircraft *other, enum alert *alert) {
    if (clock_ms - other->heard_at_ms > STALE_AFTER_MS) {
        *alert = CLEAR;
        return;
    }
    float east = other->east - own.east;
    float north = other->north - own.north;
    float up = other->altitude - own.altitude;
    float east_rate = own.east_speed - other->speed * sinf(other->heading);
    float north_rate = own.north_speed - other->speed * cosf(other->heading);
    float up_rate = own.climb - other->climb;

    float range_squared = east * east + north * north + up * up;
    float closing = east_rate * east + north_rate * north + up_rate * up;
    float seconds = NEVER_SECONDS;
    if (closing > 0.0f) seconds = range_squared / closing; /* overflows when barely closing */

    if (*alert == EVADE) {
        if (seconds >= EVADE_SECONDS && range_squared >= BUBBLE_METRES * BUBBLE_METRES)
            *alert = CAUTION;
    } else if (seconds < EVADE_SECONDS || range_squared < BUBBLE_METRES * BUBBLE_METRES) {
        *alert = EVADE;
    } else if (seconds < CAUTION_SECONDS) {
        *alert = CAUTION;
    } else {
        *alert = CLEAR;
    }
}

void collision_task(void) {
    for (int slot = 0; slot < TRAFFIC_SLOTS; slot++) assess(&traffic[slot], &alerts[slot]);
}
