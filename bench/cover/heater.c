/* A thermostat with a lagging heater: ten floating-point operations a step, and one choice. */
double heat(double outside, double power, int steps) {
    double room = 18.0, radiator = 18.0;
    for (int step = 0; step < steps; step++) {
        double demand = 0.0;
        if (room < 20.0) demand = 1.0;
        double given = 0.25 * (radiator - room);
        radiator = radiator + (power * demand - given);
        room = room + (0.125 * given - 0.015625 * (room - outside));
    }
    return room;
}
