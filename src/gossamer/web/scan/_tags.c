/* The tape as Python sees it: see _tags.pyi. An object is made only for what is asked for. */

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>

#include "nesting.h" /* all in one unit, so that the compiler can inline it */

enum { MOST_PATTERNS = 48, LARGEST_PAGE = 1 << 30 };

typedef struct Node {
    PyObject_HEAD
    struct Page *page;
    uint32_t index;
} Node;

typedef struct Page {
    Node root;
    Tape tape;
    PyObject *source, *decode, *is_quirky, *encoding;
    uint32_t cursor, line, column; /* the place last asked for, since most are asked for in order */
} Page;

static PyTypeObject NodeType, PageType;
static PyObject *tag_names[TAG_COUNT];

static inline const Entry *entry_of(const Node *node) { return &node->page->tape.entries[node->index]; }

static inline bool is_text(const Entry *entry) { return entry->tag == T_TEXT || entry->tag == T_RAW_TEXT; }

static PyObject *node_at(Page *page, uint32_t index) {
    Node *node = PyObject_New(Node, &NodeType);
    if (node) node->page = (Page *)Py_NewRef(page), node->index = index;
    return (PyObject *)node;
}

/* Takes over the item, which may be NULL. On an error the list is dropped. */
static bool add(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) < 0) Py_CLEAR(*list);
    Py_XDECREF(item);
    return *list;
}

/* Text */

static PyObject *decoded(Page *page, Bytes start, Bytes end, const char *place) {
    size_t length = (size_t)(end - start);
    PyObject *text = PyUnicode_DecodeUTF8((const char *)start, (Py_ssize_t)length, "replace");
    if (!text || !(memchr(start, '&', length) || memchr(start, '\r', length))) return text;
    return PyObject_CallFunction(page->decode, "Ns", text, place);
}

static PyObject *text_of(Page *page, const Entry *entry) {
    Bytes source = page->tape.source;
    return decoded(page, source + entry->start, source + entry->end, entry->tag == T_TEXT ? "text" : "raw");
}

static PyObject *get_text(Node *self, void *unused) {
    const Entry *entries = self->page->tape.entries;
    PyObject *parts = PyList_New(0), *empty = PyUnicode_New(0, 0);
    for (uint32_t index = self->index; parts && index < entry_of(self)->after; index++)
        if (is_text(&entries[index])) add(&parts, text_of(self->page, &entries[index]));
    PyObject *text = parts && empty ? PyUnicode_Join(empty, parts) : NULL;
    Py_XDECREF(parts);
    Py_XDECREF(empty);
    return text;
}

/* Attributes */

static bool find_attribute(const Tape *tape, const Entry *entry, Bytes name, size_t length, Attribute *found) {
    if (!length || !(entry->names & name_bit(name, length))) return false;
    Bytes end = tape->source + entry->end, at = name_end(tape->source + entry->start, end);
    while (next_attribute(&at, end, found))
        if ((size_t)(found->name_end - found->name) == length && is_same_name(found->name, name, length)) return true;
    return false;
}

static PyObject *attr(Node *self, PyObject *argument) {
    Py_ssize_t length;
    Attribute found;
    Bytes name = (Bytes)PyUnicode_AsUTF8AndSize(argument, &length);
    if (!name) return NULL;
    if (!find_attribute(&self->page->tape, entry_of(self), name, (size_t)length, &found)) Py_RETURN_NONE;
    return decoded(self->page, found.value, found.value_end, "attribute");
}

/* Searching */

typedef struct {
    Bytes name, attribute; /* either may be empty */
    size_t name_length, attribute_length;
    Tag tag;
} Pattern;

typedef struct {
    Pattern patterns[MOST_PATTERNS];
    int count;
    bool any_of[TAG_COUNT];        /* the tags that are asked for without an attribute */
    uint32_t names_of[TAG_COUNT];  /* and the bits of the attributes asked for on each */
    uint32_t first, after;         /* the entries that may match */
} Query;

static bool add_pattern(Query *query, Bytes at, Bytes end) {
    if (end - at == 1 && *at == '*' && query->count < MOST_PATTERNS) {
        for (int tag = 0; tag < TAG_COUNT; tag++) query->any_of[tag] = tag != T_TEXT && tag != T_RAW_TEXT;
        return query->patterns[query->count++] = (Pattern){0}, true;
    }
    Bytes bracket = memchr(at, '[', (size_t)(end - at)), name_stop = bracket ? bracket : end;
    bool is_plain = at < end && query->count < MOST_PATTERNS && (!bracket || (end[-1] == ']' && end - bracket > 2));
    for (Bytes c = at; is_plain && c < end - (bracket != NULL); c++)
        is_plain = c == bracket || Py_ISALNUM(*c) || *c == '-' || (*c == ':' && c > name_stop);
    if (!is_plain) {
        PyErr_SetString(PyExc_ValueError, "only `*`, `tag`, `[name]` and `tag[name]` can be asked for");
        return false;
    }
    Pattern *pattern = &query->patterns[query->count++];
    size_t attribute_length = bracket ? (size_t)(end - bracket - 2) : 0;
    *pattern = (Pattern){at, name_stop + 1, (size_t)(name_stop - at), attribute_length, T_OTHER};
    uint32_t bit = bracket ? name_bit(pattern->attribute, pattern->attribute_length) : 0;
    if (pattern->name_length) {
        pattern->tag = tag_named(at, pattern->name_length);
        query->any_of[pattern->tag] |= !bracket;
        query->names_of[pattern->tag] |= bit;
    } else {
        for (int tag = 0; tag < TAG_COUNT; tag++) query->names_of[tag] |= bit;
    }
    return true;
}

static bool read_query(PyObject *selector, Query *query) {
    Py_ssize_t length;
    Bytes at = (Bytes)PyUnicode_AsUTF8AndSize(selector, &length);
    query->count = 0;
    memset(query->any_of, 0, sizeof query->any_of);
    memset(query->names_of, 0, sizeof query->names_of);
    for (Bytes end = at ? at + length : NULL; at;) {
        Bytes comma = memchr(at, ',', (size_t)(end - at));
        if (!add_pattern(query, at, comma ? comma : end)) return false;
        if (!comma) return true;
        for (at = comma + 1; at < end && *at == ' ';) at++;
    }
    return false;
}

static bool has_name(const Tape *tape, const Entry *entry, const Pattern *pattern) {
    if (!pattern->name_length) return true;
    if (entry->tag != pattern->tag || entry->tag != T_OTHER) return entry->tag == pattern->tag;
    Bytes own = tape->source + entry->start;
    return (size_t)(name_end(own, tape->source + entry->end) - own) == pattern->name_length &&
           is_same_name(own, pattern->name, pattern->name_length);
}

static bool prepare(const Node *within, PyObject *selector, Query *query) {
    if (!read_query(selector, query)) return false;
    uint32_t first = UINT32_MAX, after = 0;
    for (int tag = 0; tag < TAG_COUNT; tag++) {
        const Extent *extent = &within->page->tape.extents[tag];
        if (extent->after && (query->any_of[tag] || query->names_of[tag] & extent->names))
            first = Py_MIN(first, extent->first), after = Py_MAX(after, extent->after);
    }
    query->first = Py_MAX(first, within->index + 1);
    query->after = Py_MIN(after, entry_of(within)->after);
    return true;
}

/* The next match from `index` on, or else 0. */
static uint32_t next_match(const Tape *tape, uint32_t index, const Query *query, Attribute *found) {
    for (; index < query->after; index++) {
        const Entry *entry = &tape->entries[index];
        if (!query->any_of[entry->tag] && !(query->names_of[entry->tag] & entry->names)) continue;
        found->value = found->value_end = tape->source;
        for (const Pattern *each = query->patterns; each < query->patterns + query->count; each++) {
            size_t length = each->attribute_length;
            if (has_name(tape, entry, each) && (!length || find_attribute(tape, entry, each->attribute, length, found)))
                return index;
        }
    }
    return 0;
}

static PyObject *collect(Node *self, PyObject *selector, bool wants_values) {
    Query query;
    Attribute found;
    Page *page = self->page;
    if (!prepare(self, selector, &query)) return NULL;
    PyObject *list = PyList_New(0);
    for (uint32_t at = query.first; list && (at = next_match(&page->tape, at, &query, &found)); at++)
        add(&list, wants_values ? decoded(page, found.value, found.value_end, "attribute") : node_at(page, at));
    return list;
}

static PyObject *select_all(Node *self, PyObject *selector) { return collect(self, selector, false); }

static PyObject *values(Node *self, PyObject *selector) { return collect(self, selector, true); }

static PyObject *select_one(Node *self, PyObject *selector) {
    Query query;
    Attribute found;
    if (!prepare(self, selector, &query)) return NULL;
    uint32_t index = next_match(&self->page->tape, query.first, &query, &found);
    return index ? node_at(self->page, index) : Py_NewRef(Py_None);
}

/* Places */

static PyObject *get_tag(Node *self, void *unused) {
    const Entry *entry = entry_of(self);
    if (entry->tag != T_OTHER) return Py_NewRef(tag_names[entry->tag]);
    Bytes name = self->page->tape.source + entry->start;
    Py_ssize_t length = name_end(name, self->page->tape.source + entry->end) - name;
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, length);
    if (!bytes) return NULL;
    for (Py_ssize_t at = 0; at < length; at++) PyBytes_AS_STRING(bytes)[at] = (char)lowered[name[at]];
    PyObject *text = PyUnicode_FromEncodedObject(bytes, "utf-8", "replace");
    Py_DECREF(bytes);
    return text;
}

static PyObject *get_parent(Node *self, void *unused) {
    return entry_of(self)->parent ? node_at(self->page, entry_of(self)->parent) : Py_NewRef(Py_None);
}

static PyObject *get_children(Node *self, void *unused) {
    const Entry *entries = self->page->tape.entries;
    PyObject *list = PyList_New(0);
    for (uint32_t index = self->index + 1; list && index < entry_of(self)->after; index = entries[index].after)
        add(&list, is_text(&entries[index]) ? text_of(self->page, &entries[index]) : node_at(self->page, index));
    return list;
}

static PyObject *get_is_inert(Node *self, void *unused) { return PyBool_FromLong(entry_of(self)->is_inert); }

static PyObject *get_is_foreign(Node *self, void *unused) { return PyBool_FromLong(entry_of(self)->is_foreign); }

static PyObject *get_markup(Node *self, void *unused) {
    const Entry *entry = entry_of(self);
    const char *source = (const char *)self->page->tape.source;
    return entry->end ? PyBytes_FromStringAndSize(source + entry->start - 1, entry->end - entry->start + 2)
                      : PyBytes_FromString("");
}

static bool move_cursor(Page *page, uint32_t target) {
    Bytes source = page->tape.source;
    if (target < page->cursor) page->cursor = page->line = page->column = 0;
    uint32_t from = page->cursor;
    for (uint32_t at = from; at < target; at++) {
        if (source[at] != '\n' && source[at] != '\r') continue;
        page->line += source[at] == '\n' || source[at + 1] != '\n';
        page->column = 0, from = at + 1;
    }
    PyObject *passed = PyUnicode_DecodeUTF8((const char *)source + from, target - from, "replace");
    page->cursor = passed ? target : UINT32_MAX;
    page->column += passed ? (uint32_t)PyUnicode_GET_LENGTH(passed) : 0;
    Py_XDECREF(passed);
    return passed;
}

static PyObject *get_place(Node *self, void *is_line) {
    if (entry_of(self)->is_implied) Py_RETURN_NONE;
    if (!move_cursor(self->page, entry_of(self)->start - 1)) return NULL;
    return PyLong_FromUnsignedLong(is_line ? self->page->line + 1 : self->page->column);
}

/* The types */

static Py_hash_t hash(Node *self) { return (Py_hash_t)self->index; }

static PyObject *compare(Node *self, PyObject *other, int operation) {
    if (!PyObject_TypeCheck(other, &NodeType) || (operation != Py_EQ && operation != Py_NE)) Py_RETURN_NOTIMPLEMENTED;
    return PyBool_FromLong((entry_of(self) == entry_of((Node *)other)) == (operation == Py_EQ));
}

static void free_node(Node *self) {
    Py_DECREF(self->page);
    PyObject_Free(self);
}

static void free_page(Page *self) {
    free(self->tape.entries);
    Py_DECREF(self->source);
    Py_DECREF(self->decode);
    Py_DECREF(self->is_quirky);
    Py_XDECREF(self->encoding);
    PyObject_Free(self);
}

static PyMethodDef node_methods[] = {
    {"attr", (PyCFunction)attr, METH_O, NULL},
    {"select", (PyCFunction)select_all, METH_O, NULL},
    {"select_one", (PyCFunction)select_one, METH_O, NULL},
    {"values", (PyCFunction)values, METH_O, NULL},
    {0},
};

static PyGetSetDef node_properties[] = {
    {.name = "tag", .get = (getter)get_tag},
    {.name = "text", .get = (getter)get_text},
    {.name = "parent", .get = (getter)get_parent},
    {.name = "children", .get = (getter)get_children},
    {.name = "is_inert", .get = (getter)get_is_inert},
    {.name = "is_foreign", .get = (getter)get_is_foreign},
    {.name = "markup", .get = (getter)get_markup},
    {.name = "source_line", .get = (getter)get_place, .closure = "line"},
    {.name = "source_col", .get = (getter)get_place},
    {0},
};

static PyMemberDef page_members[] = {{"encoding", T_OBJECT, offsetof(Page, encoding), 0, NULL}, {0}};

static PyTypeObject NodeType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "gossamer.web.scan._tags.Tag",
    .tp_basicsize = sizeof(Node),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_dealloc = (destructor)free_node,
    .tp_hash = (hashfunc)hash,
    .tp_richcompare = (richcmpfunc)compare,
    .tp_methods = node_methods,
    .tp_getset = node_properties,
};

static PyTypeObject PageType = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "gossamer.web.scan._tags.Scan",
    .tp_basicsize = sizeof(Page),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_dealloc = (destructor)free_page,
    .tp_members = page_members,
};

static int ask_if_quirky(void *context, uint32_t start, uint32_t end) {
    Page *page = context;
    Py_ssize_t length = end - start;
    PyObject *answer = PyObject_CallFunction(page->is_quirky, "y#", page->tape.source + start, length);
    int truth = answer ? PyObject_IsTrue(answer) : -1;
    Py_XDECREF(answer);
    return truth;
}

static PyObject *scan(PyObject *module, PyObject *arguments) {
    PyObject *source, *decode, *is_quirky;
    if (!PyArg_ParseTuple(arguments, "SOO", &source, &decode, &is_quirky)) return NULL;
    if (PyBytes_GET_SIZE(source) > LARGEST_PAGE) Py_RETURN_NONE;
    Page *page = (Page *)PyType_GenericAlloc(&PageType, 0);
    if (!page) return NULL;
    page->root.page = page;
    page->source = Py_NewRef(source), page->decode = Py_NewRef(decode), page->is_quirky = Py_NewRef(is_quirky);
    page->tape = (Tape){.source = (Bytes)PyBytes_AS_STRING(source), .size = (uint32_t)PyBytes_GET_SIZE(source),
                        .is_quirky = ask_if_quirky, .context = page};
    if (fill_tape(&page->tape)) return (PyObject *)page;
    Py_DECREF(page);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyMethodDef functions[] = {{"scan", scan, METH_VARARGS, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_tags", .m_size = -1, .m_methods = functions};

PyMODINIT_FUNC PyInit__tags(void) {
    index_tag_names();
    for (int tag = 0; tag < TAG_COUNT; tag++)
        if (!(tag_names[tag] = PyUnicode_InternFromString(TAG_NAMES[tag] ? TAG_NAMES[tag] : ""))) return NULL;
    PageType.tp_base = &NodeType;
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddType(module, &NodeType) < 0 || PyModule_AddType(module, &PageType) < 0))
        Py_CLEAR(module);
    return module;
}
