/* What libstdc++'s templates leave to its compiled part. The layouts are those of its stable ABI. */

typedef struct Link { struct Link *next, *previous; } Link;

HELPER void join(Link *first, Link *second) { first->next = second, second->previous = first; }

static void list_hook(Link *node, Link *position) {
    join(position->previous, node), join(node, position);
}

static void list_unhook(Link *node) { join(node->previous, node->next); }

static void list_transfer(Link *position, Link *first, Link *end) {
    if (position == end) return;
    Link *last = end->previous;
    join(first->previous, end), join(position->previous, first), join(last, position);
}

static void list_reverse(Link *head) {
    Link *node = head;
    do *node = (Link){node->previous, node->next};
    while ((node = node->previous) != head);
}

/* Gives `head` the nodes that `links` joined to `old`. */
HELPER void adopt(Link *head, Link *first, Link *last, Link *old) {
    if (first == old) join(head, head);
    else join(head, first), join(last, head);
}

static void list_swap(Link *a, Link *b) {
    Link *first = a->next, *last = a->previous;
    adopt(a, b->next, b->previous, b), adopt(b, first, last, a);
}

/* A red-black tree (Cormen and others, chapter 13). Its header is red; the header's parent is the
 * root, and its children are the least and the greatest node. */
enum { RED, BLACK };
enum { LEFT, RIGHT };
typedef struct Node { int colour; struct Node *parent, *child[2]; } Node;

HELPER _Bool is_red(Node *node) { return node && node->colour == RED; }

static Node *outermost(Node *node, int side) {
    while (node->child[side]) node = node->child[side];
    return node;
}

static Node *neighbour(Node *node, int side) {
    if (node->child[side]) return outermost(node->child[side], !side);
    Node *parent = node->parent;
    while (node == parent->child[side]) node = parent, parent = node->parent;
    /* From the greatest node, if that is the root, the climb goes one step past the header. */
    return side == RIGHT && node->child[RIGHT] == parent ? node : parent;
}

static Node *tree_increment(Node *node) { return neighbour(node, RIGHT); }

static Node *tree_decrement(Node *node) {
    _Bool is_header = is_red(node) && node->parent->parent == node;
    return is_header ? node->child[RIGHT] : neighbour(node, LEFT);
}

static void replace(Node *old, Node *new, Node *header) {
    if (old == header->parent) header->parent = new;
    else old->parent->child[old == old->parent->child[RIGHT]] = new;
    if (new) new->parent = old->parent;
}

HELPER void attach(Node *parent, int side, Node *child) {
    parent->child[side] = child;
    if (child) child->parent = parent;
}

/* Moves a node down to one side. */
static void rotate(Node *node, int side, Node *header) {
    Node *rising = node->child[!side];
    replace(node, rising, header);
    attach(node, !side, rising->child[side]);
    attach(rising, side, node);
}

static void tree_insert(_Bool is_left, Node *node, Node *parent, Node *header) {
    node->colour = RED, node->parent = parent, node->child[LEFT] = node->child[RIGHT] = 0;
    if (parent == header) header->parent = header->child[LEFT] = header->child[RIGHT] = node;
    else parent->child[!is_left] = node;
    if (parent == header->child[!is_left]) header->child[!is_left] = node;
    while (node != header->parent && is_red(parent = node->parent)) {
        Node *above = parent->parent;
        int side = parent == above->child[RIGHT];
        above->colour = RED;
        if (is_red(above->child[!side])) {
            parent->colour = above->child[!side]->colour = BLACK, node = above;
            continue;
        }
        if (node == parent->child[!side]) rotate(parent, side, header), parent = node;
        parent->colour = BLACK;
        rotate(above, !side, header);
        break;
    }
    header->parent->colour = BLACK;
}

/* Makes up for the black node that the paths through `node`, which may be null, have lost. */
static void restore_colours(Node *node, Node *parent, Node *header) {
    for (; node != header->parent && !is_red(node); node = parent, parent = node->parent) {
        int side = node != parent->child[LEFT];
        if (is_red(parent->child[!side])) {
            parent->child[!side]->colour = BLACK, parent->colour = RED;
            rotate(parent, side, header);
        }
        Node *sibling = parent->child[!side];
        sibling->colour = RED;
        if (!is_red(sibling->child[LEFT]) && !is_red(sibling->child[RIGHT])) continue;
        if (!is_red(sibling->child[!side])) rotate(sibling, !side, header), sibling = sibling->parent;
        sibling->colour = parent->colour;
        parent->colour = sibling->child[!side]->colour = BLACK;
        rotate(parent, side, header);
        break;
    }
    if (node) node->colour = BLACK;
}

static Node *tree_erase(Node *node, Node *header) {
    _Bool has_both = node->child[LEFT] && node->child[RIGHT];
    Node *moved = has_both ? outermost(node->child[RIGHT], LEFT) : node;
    Node *child = moved->child[!moved->child[LEFT]], *parent = moved->parent;
    int lost = moved->colour;
    for (int side = LEFT; side <= RIGHT; side++)
        if (header->child[side] == node) header->child[side] = child ? outermost(child, side) : parent;
    replace(moved, child, header);
    if (has_both) {
        replace(node, moved, header);
        attach(moved, LEFT, node->child[LEFT]), attach(moved, RIGHT, node->child[RIGHT]);
        moved->colour = node->colour;
        if (parent == node) parent = moved;
    }
    if (lost == BLACK) restore_colours(child, parent, header);
    return node;
}

/* Hash tables. The exact parts use other hashes and sizes than the library, so a native run, which
 * calls the real functions, may see the elements in another order. Proofs hold for any. */
typedef struct { float greatest_load; size next_growth; } Policy;
typedef struct { _Bool is_needed; size buckets; } Growth;

static size hash_bytes(const byte *from, size length, size seed) {
    if (floatproof_is_summary()) return floatproof_any_size();
    while (length--) seed = 31 * seed + *from++;
    return seed;
}

static size hash_buckets(Policy *policy, size least) {
    if (floatproof_is_summary()) {
        policy->next_growth = floatproof_any_size();
        return 1 + any_size_to(NO_LIMIT - 1);
    }
    size prime = least < 2 ? 2 : least;
    for (size factor = 2; factor * factor <= prime; factor++)
        if (prime % factor == 0) prime++, factor = 1;
    return policy->next_growth = prime;
}

static Growth hash_growth(Policy *policy, size buckets, size elements, size added) {
    enum { FIRST_BUCKETS = 13 };
    size wanted = elements + added;
    if (floatproof_is_summary()) return (Growth){floatproof_any_bool(), hash_buckets(policy, 0)};
    if (wanted <= policy->next_growth) return (Growth){0, 0};
    wanted = wanted < 2 * buckets ? 2 * buckets : wanted;
    return (Growth){1, hash_buckets(policy, wanted < FIRST_BUCKETS ? FIRST_BUCKETS : wanted)};
}

/* A caller can have any stream throw when it fails. */
void __cxa_rethrow(void);
HELPER void *unless_thrown(void *stream) {
    if (floatproof_is_summary() && floatproof_any_bool()) __cxa_rethrow();
    return stream;
}

/* Input streams. Only stubs tell a stream's state. A read that fails may leave its target alone. */
#define EXTRACTION(NAME, T, ANY) \
    static void *extract_##NAME(void *stream, T *to) { \
        if (!floatproof_is_summary() || floatproof_any_bool()) *to = ANY(); \
        return unless_thrown(stream); \
    }
EXTRACTION(bool, _Bool, floatproof_any_bool)
EXTRACTION(short, short, floatproof_any_short)
EXTRACTION(int, int, floatproof_any_int)
EXTRACTION(long, long, floatproof_any_long)
EXTRACTION(long_long, long long, floatproof_any_long_long)
/* libstdc++ reads neither "inf" nor "nan", and gives the greatest float for a greater number. */
EXTRACTION(finite_float, float, floatproof_any_float)
EXTRACTION(finite_double, double, floatproof_any_double)
EXTRACTION(finite_long_double, long double, floatproof_any_long_double)
/* libc++ reads both. */
EXTRACTION(float, float, any_float)
EXTRACTION(double, double, any_double)
EXTRACTION(long_double, long double, any_long_double)

static void *stream_read(void *stream, void *to, ptrdiff length) {
    if (length > 0) receive(to, length, length);
    return unless_thrown(stream);
}

static void *stream_manipulate(void *stream, void *manipulator(void *)) { return manipulator(stream); }

/* The manipulator takes a base of the stream. Which bytes it sets there tells nothing. */
static void *stream_manipulate_base(void *stream, void *manipulator(void *)) { return manipulator(stream), stream; }

enum { SHORT_STRING = 15 };
typedef struct {
    char *text;
    size length;
    union { char own[SHORT_STRING + 1]; size capacity; };
} String;

/* For summaries: any text, in the string's own memory or in new. */
HELPER void assign_any(String *string) {
    size length = any_size_to(__PTRDIFF_MAX__ - 1);
    if (floatproof_any_bool()) {
        string->capacity = any_size_to(__PTRDIFF_MAX__ - 1);
        string->text = floatproof_allocate(string->capacity + 1);
    }
    floatproof_assume(length <= (string->text == string->own ? SHORT_STRING : string->capacity));
    write_any_bytes(string->text, string->text == string->own ? SHORT_STRING + 1 : length + 1);
    string->length = length;
}

HELPER void *read_string(void *stream, String *line, char last) {
    if (floatproof_is_summary()) return assign_any(line), unless_thrown(stream);
    size length = draw_line(line->text, SHORT_STRING, last);
    length -= length && line->text[length - 1] == last;
    line->text[line->length = length] = 0;
    return stream;
}

static void *stream_get_until(void *stream, String *line, char last) { return read_string(stream, line, last); }

static void *stream_get_line(void *stream, String *line) { return read_string(stream, line, '\n'); }

typedef struct { const byte *end; int error; } Parsed;

#define FROM_CHARS(T) \
    static Parsed from_chars_##T(const byte *start, const byte *end, T *value, int format) { \
        enum { GENERAL = 3, INVALID = 22 }; \
        if (floatproof_is_summary()) { \
            int error = floatproof_any_int(); \
            if (!error) *value = any_##T(); \
            return (Parsed){start + any_size_to(__PTRDIFF_MAX__), error}; \
        } \
        Cursor text = {start, 0, end - start}; \
        floatproof_assume(format == GENERAL); \
        if (peek(&text, 0) == '+' || !parse_##T(&text, 0, value)) return (Parsed){start, INVALID}; \
        /* A number that is out of range is an error, which runs do not follow. */ \
        floatproof_assume(__builtin_isfinite(*value) || !IS_DIGIT(start[text.at - 1])); \
        return (Parsed){start + text.at, 0}; \
    }
FROM_CHARS(float)
FROM_CHARS(double)
