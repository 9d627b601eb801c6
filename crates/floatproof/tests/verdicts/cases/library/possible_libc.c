// None of these can raise.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
double number(void) {
    return 1.0 / atoi("5"); // never-raises: divide-by-zero
}
double letter(void) {
    return 1.0 / toupper('a'); // never-raises: divide-by-zero
}
double byte(void) {
    return 1.0 / (getchar() + 2); // never-raises: divide-by-zero
}
double quotient(void) {
    return 1.0 / div(7, 2).quot; // never-raises: divide-by-zero
}
