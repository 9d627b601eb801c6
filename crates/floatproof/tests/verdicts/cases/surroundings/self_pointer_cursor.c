// Real run: window_init(&w); window_step(&w) gives inf
struct window { double slot[4]; double *cursor; };
void window_init(struct window *w) { w->cursor = w->slot; }
double window_step(struct window *w) {
    w->slot[0] = 1;
    *w->cursor = 0;
    return 1 / w->slot[0]; // never-safe: divide-by-zero
}
