/* Turns a camera's pan set-point into a servo command. Each airframe defines PAN_NEUTRAL, the angle
 * in degrees at which its servo rests. Written after the description of such a controller in
 * Bagnara, Carlier, Gori and Gotlieb, "Exploiting Binary Floating-Point Representations for
 * Constraint Propagation" (arXiv 1308.3847).
 *
 * The default is safe. To ask which other definitions are not:
 *     floatproof check camera.c --symbolic-macro PAN_NEUTRAL:float
 */
#include <stdint.h>

#ifndef PAN_NEUTRAL
#define PAN_NEUTRAL 5
#endif

#define PAN_LEFT_STOP (-90)
#define PAN_RIGHT_STOP 90
#define FULL_THROW 9600
#define RADIANS(degrees) ((degrees) * 0.017453292f)

float pan_setpoint; /* rad, from the ground station */
int16_t pan_command;

static float clamp(float value, float low, float high) {
    if (value < low) return low;
    if (value > high) return high;
    return value;
}

void camera_task(void) {
    float wanted = clamp(pan_setpoint, RADIANS(PAN_LEFT_STOP), RADIANS(PAN_RIGHT_STOP));
    float offset = wanted - RADIANS(PAN_NEUTRAL);
    float share;
    if (offset >= 0)
        share = offset / RADIANS(PAN_RIGHT_STOP - PAN_NEUTRAL);
    else
        share = offset / RADIANS(PAN_NEUTRAL - PAN_LEFT_STOP);
    pan_command = (int16_t)clamp(share * FULL_THROW, -FULL_THROW, FULL_THROW);
}
