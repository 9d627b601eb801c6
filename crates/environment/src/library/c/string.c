/* string.h and strings.h. */

/* No object is larger, so this changes nothing. It gives proofs a bound. */
#define AS_LENGTH(N) ((N) & __PTRDIFF_MAX__)

static size strlen(const char *text) {
    size length = 0;
    while (text[length]) length++;
    return AS_LENGTH(length);
}

static size strnlen(const char *text, size most) {
    size length = 0;
    while (length < most && text[length]) length++;
    return AS_LENGTH(length);
}

/* Only the sign of a comparison is specified. */
HELPER int order(byte a, byte b) {
    if (!floatproof_is_summary()) return a - b;
    return a < b ? any_int_from(-__INT_MAX__ - 1, -1) : any_int_from(1, __INT_MAX__);
}

static int memcmp(const byte *a, const byte *b, size length) {
    for (size at = 0; at < length; at++)
        if (a[at] != b[at]) return order(a[at], b[at]);
    return 0;
}

static int bcmp(const byte *a, const byte *b, size length) {
    int sign = memcmp(a, b, length);
    return sign && floatproof_is_summary() ? floatproof_any_int() : sign;
}

static int strncmp(const byte *a, const byte *b, size most) {
    for (size at = 0; at < most; at++) {
        if (a[at] != b[at]) return order(a[at], b[at]);
        if (!a[at]) break;
    }
    return 0;
}

static int strcmp(const byte *a, const byte *b) { return strncmp(a, b, NO_LIMIT); }

static int strncasecmp(const byte *a, const byte *b, size most) {
    if (floatproof_is_summary()) return floatproof_any_int();
    for (size at = 0; at < most; at++)
        if (tolower(a[at]) != tolower(b[at]) || !a[at]) return tolower(a[at]) - tolower(b[at]);
    return 0;
}

static int strcasecmp(const byte *a, const byte *b) { return strncasecmp(a, b, NO_LIMIT); }

static int strcoll(const byte *a, const byte *b) {
    return floatproof_is_summary() ? floatproof_any_int() : strcmp(a, b);
}

static byte *memchr(byte *from, int wanted, size length) {
    for (size at = 0; at < length; at++)
        if (from[at] == (byte)wanted) return from + at;
    return 0;
}

static byte *memrchr(byte *from, int wanted, size length) {
    while (length--)
        if (from[length] == (byte)wanted) return from + length;
    return 0;
}

static char *strchr(char *text, int wanted) {
    for (size at = 0;; at++) {
        if (text[at] == (char)wanted) return text + at;
        if (!text[at]) return 0;
    }
}

static char *strrchr(char *text, int wanted) {
    return (char *)memrchr((byte *)text, wanted, strlen(text) + 1);
}

static size span(const char *text, char *set, _Bool is_inside) {
    size length = 0;
    while (text[length] && (strchr(set, text[length]) != 0) == is_inside) length++;
    return AS_LENGTH(length);
}

static size strspn(const char *text, char *set) { return span(text, set, 1); }

static size strcspn(const char *text, char *set) { return span(text, set, 0); }

static char *strpbrk(char *text, char *set) {
    text += strcspn(text, set);
    return *text ? text : 0;
}

static char *strstr(char *text, const char *part) {
    for (size length = strlen(part), at = 0;; at++) {
        if (!strncmp((byte *)text + at, (byte *)part, length)) return text + at;
        if (!text[at]) return 0;
    }
}

static char *stpcpy(char *to, const char *from) {
    size length = strlen(from);
    copy(to, from, length + 1);
    return to + length;
}

static char *strcpy(char *to, const char *from) { return stpcpy(to, from), to; }

static char *strcat(char *to, const char *from) { return stpcpy(to + strlen(to), from), to; }

static char *strncpy(char *to, const char *from, size room) {
    size length = strnlen(from, room);
    __builtin_memset(to, 0, room);
    return copy(to, from, length < room ? length : room);
}

/* Copies at most so many bytes, and ends the text. */
static char *copy_text(char *to, const char *from, size most) {
    size length = strnlen(from, most);
    length = length < most ? length : most;
    copy(to, from, length);
    to[length] = 0;
    return to;
}

static char *strncat(char *to, const char *from, size most) {
    return copy_text(to + strlen(to), from, most), to;
}

static size strlcpy(char *to, const char *from, size room) {
    if (room) copy_text(to, from, room - 1);
    return strlen(from);
}

static size strlcat(char *to, const char *from, size room) {
    size length = strnlen(to, room);
    return length + strlcpy(to + length, from, room - length);
}

static char *strndup(const char *text, size most) {
    char *to = malloc(strnlen(text, most) + 1);
    return to ? copy_text(to, text, most) : 0;
}

static char *strdup(const char *text) { return strndup(text, NO_LIMIT); }

static char *strtok_r(char *text, char *separators, char **rest) {
    text = text ? text : *rest;
    text += strspn(text, separators);
    *rest = text + strcspn(text, separators);
    if (!*text) return 0;
    if (**rest) *(*rest)++ = 0;
    return text;
}

static char *strsep(char **rest, char *separators) {
    char *text = *rest;
    if (text && (*rest = strpbrk(text, separators))) *(*rest)++ = 0;
    return text;
}

static void *mempcpy(char *to, const void *from, size length) {
    return copy(to, from, length), to + length;
}

static void bzero(void *to, size length) { __builtin_memset(to, 0, length); }

static void bcopy(const void *from, void *to, size length) { copy(to, from, length); }
