// Known library functions and pure ones leave a global alone, with no condition.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
double gain;
int lookup(const double *table) __attribute__((pure));
double known(const char *name) {
    gain = 2;
    FILE *file = fopen(name, "r");
    if (file && getenv("VERBOSE") && !strcmp(name, "a") && isdigit(fgetc(file))) fclose(file);
    time(0);
    return 1 / gain; // expect-safe: divide-by-zero
}
double pure(void) {
    double table[2] = {1, 2};
    lookup(table);
    return 1 / table[1]; // expect-safe: divide-by-zero
}
double byte(FILE *file) {
    return 1.0 / (256 - fgetc(file)); // expect-safe: divide-by-zero
}
double counted(void) {
    int count = 1;
    printf("%n", &count);
    return 1.0 / count; // never-safe: divide-by-zero
}
