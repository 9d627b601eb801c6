/* Fortran's comparisons and searches of text, for characters of one byte. */

/* The shorter is padded with blanks. Libraries differ in the sign of a byte, which ASCII does not have. */
int _FortranACharacterCompareScalar1(const byte *a, const byte *b, size a_length, size b_length) {
    for (size at = 0; at < a_length || at < b_length; at++) {
        byte x = at < a_length ? a[at] : ' ', y = at < b_length ? b[at] : ' ';
        if (x == y) continue;
        if ((x | y) > 127 && floatproof_is_summary()) return floatproof_any_bool() ? -1 : 1;
        return x < y ? -1 : 1;
    }
    return 0;
}

/* The first or the last position of a character that is in a set, or that is not. */
static size find(const byte *text, size length, const byte *set, size members, _Bool back, _Bool wanted) {
    for (size step = 0; step < length; step++) {
        size at = back ? length - 1 - step : step;
        _Bool is_member = 0;
        for (size member = 0; member < members; member++) is_member |= set[member] == text[at];
        if (is_member == wanted) return at + 1;
    }
    return 0;
}

size _FortranAScan1(const byte *text, size length, const byte *set, size members, _Bool back) {
    return find(text, length, set, members, back, 1);
}

size _FortranAVerify1(const byte *text, size length, const byte *set, size members, _Bool back) {
    return find(text, length, set, members, back, 0);
}

size _FortranAIndex1(const byte *text, size length, const byte *part, size part_length, _Bool back) {
    for (size step = 0; step + part_length <= length; step++) {
        size at = back ? length - part_length - step : step;
        if (!_FortranACharacterCompareScalar1(text + at, part, part_length, part_length)) return at + 1;
    }
    return 0;
}

size _FortranALenTrim1(const byte *text, size length) {
    return find(text, length, (const byte *)" ", 1, 1, 0);
}

/* A new text of some length, which starts with a part of another and is blank after that. */
static void create_text(Array *result, size length, const Array *text, size from, size kept) {
    if (text->rank || text->type != FIRST_TEXT) floatproof_unsupported();
    result->element_bytes = length;
    result->base = floatproof_allocate(length);
    copy(result->base, text->base + from, kept);
    __builtin_memset(result->base + kept, ' ', length - kept);
}

void _FortranATrim(Array *result, const Array *text, char *file, int line) {
    size length = _FortranALenTrim1((byte *)text->base, text->element_bytes);
    create_text(result, length, text, 0, length);
}

void _FortranAAdjustl(Array *result, const Array *text, char *file, int line) {
    size length = text->element_bytes, first = find((byte *)text->base, length, (const byte *)" ", 1, 0, 0);
    size blanks = first ? first - 1 : length;
    create_text(result, length, text, blanks, length - blanks);
}
