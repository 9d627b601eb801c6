// Real run: a matrix whose row pointers lead into its data gives inf
struct matrix { double *data; double **rows; };
double pivot(struct matrix *m) {
    if (m->rows[0][0] < 1) return 0;
    m->data[0] = 0;
    return 1 / m->rows[0][0]; // never-safe: divide-by-zero
}
