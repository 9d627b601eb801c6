// expect-all-safe by ranges
// floatproof flags: --kinds default
// std::clamp, std::min and std::max return references, which must not lose the bound.
#include <algorithm>
static float low, band;
float step(float in) {
    in = std::clamp(in, -1.0f, 1.0f);
    low = std::clamp(low + 0.9f * band, -4.0f, 4.0f);
    float cubic = 0.5f * band * band * band;
    band = std::max(-1.0f, std::min(1.0f, band + 0.9f * (in - band - low) - cubic));
    return low;
}
