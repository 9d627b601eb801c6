// Real run: ends((struct span){v, v + 1}) gives inf, though both pointers are fields of one struct
struct span { double *first, *last; };
double ends(struct span s) {
    s.last[-1] = 1;
    s.first[0] = 0;
    return 1 / s.last[-1]; // never-safe: divide-by-zero
}
