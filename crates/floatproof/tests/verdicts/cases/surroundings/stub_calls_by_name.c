// Real run: poll_bus, in another file, calls on_reset by name
void poll_bus(void);
static int count = 1;
void on_reset(void) { count = 0; }
double mean(void) {
    if (count == 0) return 0;
    poll_bus();
    return 1.0 / count; // expect-safe-if: divide-by-zero
}
