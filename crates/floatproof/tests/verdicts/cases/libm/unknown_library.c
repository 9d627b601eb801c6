// floatproof flags: -- --target=thumbv7em-none-eabihf -nostdlibinc
// A library that is not known may have the defects of any known one.
float powf(float, float), expf(float);

float grow(float r, float n) {
    if (!(r >= 0.9999994f && r <= 1 && n >= 0 && n <= 1.4e8f)) return 0;
    return powf(r, -n); // never-safe: overflow
}

float logistic(float x) {
    if (!(x > -80)) return 0;
    return 1 / (1 + expf(-x)); // expect-safe: divide-by-zero by ranges and symbolic
}
