/* The table that the macros of newlib's ctype.h index, from EOF on. */

enum { U = 1, L = 2, N = 4, S = 8, P = 16, C = 32, X = 64, B = 128 };

__attribute__((weak)) const unsigned char _ctype_[257] = {
    [1 + 0 ... 1 + 31] = C,        [1 + '\t' ... 1 + '\r'] = C | S, [1 + ' '] = S | B,
    [1 + '!' ... 1 + '~'] = P,     [1 + '0' ... 1 + '9'] = N,       [1 + 'A' ... 1 + 'Z'] = U,
    [1 + 'a' ... 1 + 'z'] = L,     [1 + 'A' ... 1 + 'F'] = U | X,   [1 + 'a' ... 1 + 'f'] = L | X,
    [1 + 127] = C,
};
