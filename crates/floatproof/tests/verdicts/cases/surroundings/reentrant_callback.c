// Real run: the callback parameter calls the entry clear()
static int count = 1;
void clear(void) { count = 0; }
double mean(void (*notify)(void)) {
    if (count == 0) return 0;
    notify();
    return 1.0 / count; // never-safe: divide-by-zero
}
