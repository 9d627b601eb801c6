// No code here uses `window`, but other files can write through it.
static double table[2] = { 2, 2 };
double *window = table;
double share(void) { return 1 / table[0]; } // never-safe: divide-by-zero
