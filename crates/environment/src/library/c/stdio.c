/* stdio.h, and reading from descriptors. What comes from outside is nondeterministic. */

static int putchar(int c) { return floatproof_any_bool() ? EOF : (byte)c; }

static int fputc(int c, void *stream) { return floatproof_any_bool() ? EOF : (byte)c; }

static int ungetc(int c, void *stream) {
    return c == EOF || floatproof_is_summary() && floatproof_any_bool() ? EOF : (byte)c;
}

static size fwrite(const void *from, size each, size count, void *stream) {
    if (floatproof_is_summary()) return any_size_to(count);
    return each ? any_size_to(count) : 0;
}

HELPER size read_items(void *to, size each, size count) {
    size given = any_size_to(each ? count : 0);
    receive(to, given * each, count * each);
    return given;
}

static size fread(void *to, size each, size count, void *stream) { return read_items(to, each, count); }

static size __fread_chk(void *to, size room, size each, size count, void *stream) {
    return read_items(to, each, count);
}

HELPER ptrdiff read_bytes(void *to, size most) {
    size given = floatproof_any_size();
    if (given == NO_LIMIT) return receive(to, 0, most), -1;
    floatproof_assume((given <= most) & (given <= __PTRDIFF_MAX__));
    receive(to, given, most);
    return given;
}

static ptrdiff read(int descriptor, void *to, size most) { return read_bytes(to, most); }

/* With MSG_TRUNC it gives the length of the whole datagram. */
static ptrdiff recv(int descriptor, void *to, size most, int flags) {
    ptrdiff given = read_bytes(to, most);
    return flags && given >= 0 && floatproof_is_summary() ? any_size_to(__PTRDIFF_MAX__) : given;
}

static ptrdiff recvfrom(int descriptor, void *to, size most, int flags, void *sender, uint32 *room) {
    if (sender) {
        receive(sender, 0, *room);
        *room = floatproof_is_summary() ? floatproof_any_uint32() : 0;
    }
    ptrdiff given = read_bytes(to, most);
    return flags && given >= 0 && floatproof_is_summary() ? any_size_to(__PTRDIFF_MAX__) : given;
}

/* Draws the characters of a line up to `last`; a zero is the end of the file. Gives their number. */
HELPER size draw_line(char *to, size most, char last) {
    size length = 0;
    for (char c = ~last; length < most && c != last && (c = floatproof_any_byte());) to[length++] = c;
    return length;
}

HELPER char *read_line(char *to, int room) {
    if (room <= 0) return floatproof_is_summary() && floatproof_any_bool() ? to : 0;
    if (floatproof_is_summary()) return write_any_bytes(to, room), floatproof_any_bool() ? to : 0;
    size length = draw_line(to, room - 1, '\n');
    if (!length && room > 1) return 0;
    to[length] = 0;
    return to;
}

static char *fgets(char *to, int room, void *stream) { return read_line(to, room); }

static char *__fgets_chk(char *to, size object, int room, void *stream) { return read_line(to, room); }

/* Runs do not format: they copy the format itself, which is exact if it has no directive. A native
 * run calls the real function. */
static int snprintf(char *to, size room, const char *format) {
    if (!floatproof_is_summary()) return strlcpy(to, format, room);
    write_any_bytes(to, room);
    return floatproof_any_int();
}

static int sprintf(char *to, const char *format) { return snprintf(to, __PTRDIFF_MAX__, format); }

static int __snprintf_chk(char *to, size room, int level, size object, const char *format) {
    return snprintf(to, room, format);
}

static int __sprintf_chk(char *to, int level, size object, const char *format) {
    return sprintf(to, format);
}

/* The steps of the bodies that `scan.rs` writes. A field is limited to its width. */
static void start_field(Cursor *text, size width) {
    text->limit = width == NO_LIMIT ? width : text->at + width;
}

static int scanned(Cursor *text, size start, int count) {
    return count || text->start[start] ? count : EOF;
}
