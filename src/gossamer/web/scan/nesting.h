/* Follows the rules of WHATWG HTML 13.2.6 for as long as they only append. Where they would move a node, as with text
 * astray in a table or formatting that ends inside a block, or where parsers differ, it gives up. */

#pragma once

#include <stdlib.h>
#include <string.h>

#include "tokens.h"

enum { DEEPEST = 256, MOST_FORMATTING = 128, MOST_COPIES = 256 };

typedef enum { INITIAL, BEFORE_HEAD, HEAD, AFTER_HEAD, BODY } Phase;

typedef struct {
    uint32_t entry;
    uint8_t tag;
    uint8_t table_part; /* the innermost table, part of one, or template, this element included */
    bool is_foreign;
} Open;

typedef struct {
    uint32_t entry; /* 0 is a marker */
    int depth;      /* where it is on the stack, if it is still open */
} Formatting;

typedef struct {
    Tape *tape;
    Open stack[DEEPEST];
    Formatting formatting[MOST_FORMATTING];
    int depth, formatted;
    Phase phase;
    uint32_t form, body, doctype_start, doctype_end;
    uint64_t reopened; /* what the copies of formatting will cost, in bytes */
    int templates, paragraphs;
    bool knows_mode, is_quirky, has_begun, is_in_select, gave_up;
} State;

static const Token IMPLIED = {0};

static inline Open *current(State *s) { return &s->stack[s->depth]; }

static inline Entry *current_entry(State *s) { return &s->tape->entries[current(s)->entry]; }

static bool make_room(State *s) {
    Tape *tape = s->tape;
    /* Reopened formatting can multiply a page's elements. */
    Entry *more = tape->count > tape->size + 16 ? NULL : realloc(tape->entries, 2 * sizeof(Entry) * tape->capacity);
    if (!more) return s->gave_up = true, false;
    tape->entries = more;
    tape->capacity *= 2;
    return true;
}

static inline void append(State *s, Tag tag, uint32_t start, uint32_t end, uint32_t names) {
    Tape *tape = s->tape;
    if (tape->count == tape->capacity && !make_room(s)) return;
    uint32_t index = tape->count++;
    Extent *extent = &tape->extents[tag];
    *extent = (Extent){extent->after ? extent->first : index, index + 1, extent->names | names};
    tape->entries[index] = (Entry){
        start, end, current(s)->entry, index + 1, names, (uint8_t)tag, false, s->templates || tag == T_template, !end};
}

static void add_marker_or_formatting(State *s, uint32_t entry) {
    if (s->formatted == MOST_FORMATTING) s->gave_up = true;
    else s->formatting[s->formatted++] = (Formatting){entry, s->depth};
}

static inline void push(State *s, Tag tag, const Token *token, bool is_foreign) {
    append(s, tag, token->start, token->end, token->names);
    if (s->gave_up || (s->gave_up = s->depth + 1 == DEEPEST)) return;
    Tag role = is_foreign ? T_OTHER : tag;
    bool is_part = TRAITS[role] & TABLE_PART || role == T_table || role == T_template;
    Open opened = {s->tape->count - 1, (uint8_t)role, is_part ? (uint8_t)role : current(s)->table_part, is_foreign};
    s->stack[++s->depth] = opened;
    current_entry(s)->is_foreign = is_foreign;
    s->templates += role == T_template;
    s->paragraphs += role == T_p;
    if (TRAITS[role] & MARKER) add_marker_or_formatting(s, 0);
}

/* Close the element at this depth, and all within it. */
static void pop_from(State *s, int depth) {
    for (; s->depth >= depth && s->depth > 0; s->depth--) {
        current_entry(s)->after = s->tape->count;
        s->templates -= current(s)->tag == T_template;
        s->paragraphs -= current(s)->tag == T_p;
    }
}

static inline void pop(State *s) { pop_from(s, s->depth); }

static void clear_to_marker(State *s) {
    while (s->formatted && s->formatting[--s->formatted].entry) {}
}

/* The depth of the innermost such element in scope, or 0. Any heading stands for another. */
static int in_scope(State *s, Tag tag) {
    for (int depth = s->depth; depth > 0; depth--) {
        Tag open = s->stack[depth].tag;
        if (open == tag || TRAITS[open] & TRAITS[tag] & HEADING) return depth;
        if (TRAITS[open] & SCOPE || (tag == T_p && open == T_button)) break;
        if (tag == T_li && (open == T_ol || open == T_ul)) break;
    }
    return 0;
}

static bool close_in_scope(State *s, Tag tag) {
    int depth = tag == T_p && !s->paragraphs ? 0 : in_scope(s, tag);
    if (depth) pop_from(s, depth);
    return depth;
}

/* Formatting */

static inline bool is_open(State *s, Formatting item) {
    return !item.entry || (item.depth <= s->depth && s->stack[item.depth].entry == item.entry);
}

static inline bool has_closed_formatting(State *s) {
    return s->formatted && !is_open(s, s->formatting[s->formatted - 1]);
}

static void reopen_formatting(State *s) {
    int first = s->formatted;
    while (first && !is_open(s, s->formatting[first - 1])) first--;
    for (; first < s->formatted && !s->gave_up; first++) {
        Entry model = s->tape->entries[s->formatting[first].entry];
        /* Each copy's attributes are read anew, and its line is counted from the top. */
        if (model.names) s->reopened += model.end - model.start + s->tape->size / MOST_COPIES;
        s->gave_up |= s->reopened > s->tape->size + 1024;
        push(s, model.tag, &(Token){.start = model.start, .end = model.end, .names = model.names}, false);
        s->formatting[first] = (Formatting){current(s)->entry, s->depth};
    }
}

/* The last such element before `place` in the list, as far back as a marker; or -1. */
static int find_formatting(State *s, Tag tag, int place) {
    while (--place >= 0 && s->formatting[place].entry)
        if (s->tape->entries[s->formatting[place].entry].tag == tag) return place;
    return -1;
}

static void end_other(State *s, const Token *token);

static void end_formatting(State *s, const Token *token) {
    int place = find_formatting(s, token->tag, s->formatted);
    if (place < 0) {
        end_other(s, token);
        return;
    }
    Formatting item = s->formatting[place];
    if (is_open(s, item)) {
        for (int depth = s->depth; depth > item.depth; depth--) s->gave_up |= TRAITS[s->stack[depth].tag] & SPECIAL;
        pop_from(s, item.depth);
    }
    memmove(&s->formatting[place], &s->formatting[place + 1], sizeof item * (size_t)(--s->formatted - place));
}

static void start_formatting(State *s, const Token *token) {
    if (token->tag == T_a && find_formatting(s, T_a, s->formatted) >= 0) end_formatting(s, token);
    int alike = 0;
    for (int place = s->formatted; (place = find_formatting(s, token->tag, place)) >= 0;) alike++;
    s->gave_up |= alike >= 3 || (alike && token->tag == T_nobr); /* a fourth may push out the first */
    reopen_formatting(s);
    push(s, token->tag, token, false);
    add_marker_or_formatting(s, current(s)->entry);
}

/* Tables */

static inline bool is_between_cells(State *s) {
    Tag part = current(s)->table_part;
    return part && !(TRAITS[part] & MARKER);
}

static void close_table_parts(State *s, int depth) {
    while (s->depth >= depth) {
        if (TRAITS[current(s)->tag] & TABLE_PART && TRAITS[current(s)->tag] & MARKER) clear_to_marker(s);
        pop(s);
    }
}

static Tag holder_of(Tag tag) {
    return tag == T_td || tag == T_th ? T_tr : tag == T_tr ? T_tbody : tag == T_col ? T_colgroup : T_table;
}

static void start_table_part(State *s, const Token *token) {
    Tag wanted = holder_of(token->tag);
    while (!s->gave_up && current(s)->table_part) { /* outside a table it is ignored */
        Tag open = current(s)->tag == T_thead || current(s)->tag == T_tfoot ? T_tbody : current(s)->tag;
        if (current(s)->table_part == T_template) {
            s->gave_up = true;
        } else if (open == wanted) {
            push(s, token->tag, token, false);
            if (token->tag == T_col) pop(s);
            return;
        } else if (open == T_table || (open == T_tbody && wanted == T_tr)) {
            push(s, open == T_table && wanted == T_tr ? T_tbody : wanted, &IMPLIED, false);
        } else {
            close_table_parts(s, s->depth);
        }
    }
}

static void end_table_part(State *s, Tag tag) {
    for (int depth = s->depth; depth > 0 && s->stack[depth].tag != T_template; depth--) {
        if (s->stack[depth].tag == tag) close_table_parts(s, depth);
        if (s->stack[depth].tag == tag || s->stack[depth].tag == T_table) return;
    }
}

static bool is_quirky(State *s) {
    if (s->knows_mode) return s->is_quirky;
    int answer = s->doctype_end ? s->tape->is_quirky(s->tape->context, s->doctype_start, s->doctype_end) : 1;
    s->gave_up |= answer < 0;
    return s->knows_mode = true, s->is_quirky = answer;
}

/* Before the body */

static void enter(State *s, Phase phase, const Token *token) {
    if (s->phase == INITIAL) push(s, T_html, phase == BEFORE_HEAD ? token : &IMPLIED, false);
    if (s->phase < HEAD && phase >= HEAD) push(s, T_head, phase == HEAD ? token : &IMPLIED, false);
    if (s->phase < BODY && phase == BODY) {
        pop_from(s, 2);
        push(s, T_body, token, false);
        s->body = current(s)->entry;
    }
    if (s->phase < phase) s->phase = phase;
}

/* A later html or body tag adds its attributes to the element. */
static void add_attributes(State *s, uint32_t index, const Token *token) {
    Entry *entry = &s->tape->entries[index];
    s->gave_up |= s->templates || (token->names && !(entry->is_implied && !entry->names));
    if (token->names) entry->start = token->start, entry->end = token->end, entry->names = token->names;
    s->tape->extents[entry->tag].names |= token->names;
}

/* Whether that has dealt with the tag. */
static bool start_before_body(State *s, const Token *token) {
    Tag tag = token->tag;
    if (tag == T_html && s->phase != INITIAL) return false;
    if (tag == T_html || tag == T_head || tag == T_body) {
        enter(s, tag == T_html ? BEFORE_HEAD : tag == T_head ? HEAD : BODY, token);
        return true;
    }
    if (current(s)->tag == T_noscript && tag != T_link && tag != T_meta && tag != T_style) {
        if (tag == T_noscript) return true;
        pop(s);
    }
    enter(s, TRAITS[tag] & IN_HEAD || (tag == T_noscript && s->phase <= HEAD) ? HEAD : BODY, &IMPLIED);
    return false;
}

static bool end_before_body(State *s, Tag tag) {
    if (current(s)->tag == T_noscript && tag != T_br) {
        if (tag == T_noscript) pop(s);
    } else if (tag == T_head || tag == T_body || tag == T_html || tag == T_br) {
        enter(s, tag == T_head ? AFTER_HEAD : BODY, &IMPLIED);
    }
    return tag != T_br;
}

/* The body */

static void close_list_item(State *s, Tag tag) {
    for (int depth = s->depth; depth > 0; depth--) {
        Tag open = s->stack[depth].tag;
        bool is_alike = tag == T_li ? open == T_li : open == T_dd || open == T_dt;
        if (is_alike) pop_from(s, depth);
        if (is_alike || (TRAITS[open] & SPECIAL && open != T_address && open != T_div && open != T_p)) return;
    }
}

static void start_option(State *s, const Token *token) {
    if (current(s)->tag == T_option) pop(s);
    if (s->is_in_select && token->tag == T_optgroup && current(s)->tag == T_optgroup) pop(s);
    reopen_formatting(s);
    push(s, token->tag, token, false);
}

static void start_in_body(State *s, const Token *token) {
    Tag tag = token->tag;
    unsigned traits = TRAITS[tag];
    switch (tag) {
    case T_html: add_attributes(s, 1, token); return;
    case T_body: add_attributes(s, s->body, token); return;
    case T_head: return;
    case T_option: case T_optgroup: start_option(s, token); return;
    case T_li: case T_dd: case T_dt: close_list_item(s, tag); break;
    case T_button: close_in_scope(s, tag); break;
    case T_select: s->is_in_select = true; break;
    case T_table: if (s->paragraphs && !is_quirky(s)) close_in_scope(s, T_p); break;
    case T_rb: case T_rp: case T_rt: case T_rtc: s->gave_up |= (TRAITS[current(s)->tag] & OPTIONAL_END) != 0; break;
    case T_noscript: s->gave_up |= current(s)->tag == T_noscript; break; /* `parse_html` takes these apart */
    case T_param: case T_source: case T_track: s->gave_up |= has_closed_formatting(s); break;
    case T_template: s->gave_up |= (token->names & name_bit((Bytes) "shadowrootmode", 14)) != 0; break;
    case T_form:
        s->gave_up |= s->templates;
        if (s->form) return;
        s->form = s->tape->count;
        break;
    default: break;
    }
    if (traits & CLOSES_P) close_in_scope(s, T_p);
    if (traits & HEADING && TRAITS[current(s)->tag] & HEADING) pop(s);
    if (!(traits & NOT_INLINE)) reopen_formatting(s);
    bool is_foreign = tag == T_svg || tag == T_math;
    push(s, tag, token, is_foreign);
    if (traits & VOID || (is_foreign && token->closes_itself)) pop(s);
}

static bool is_named_as(State *s, const Entry *entry, const Token *token) {
    if (entry->tag != token->tag || token->tag != T_OTHER) return entry->tag == token->tag;
    Bytes source = s->tape->source, own = source + entry->start, other = source + token->start;
    size_t length = (size_t)(name_end(other, source + token->end) - other); /* the open one's may be far longer */
    return length <= entry->end - entry->start && CLASSES[own[length]] & ENDS_TAG_NAME &&
           is_same_name(own, other, length);
}

static void start_in_foreign(State *s, const Token *token) {
    static const char annotation[] = "annotation-xml";
    Entry *open = current_entry(s);
    bool is_annotation = open->end - open->start >= strlen(annotation) &&
                         is_same_name(s->tape->source + open->start, (Bytes)annotation, strlen(annotation));
    s->gave_up |= TRAITS[token->tag] & LEAVES_SVG || TRAITS[open->tag] & HOLDS_HTML || is_annotation;
    s->gave_up |= token->tag == T_template;
    push(s, token->tag, token, true);
    if (token->closes_itself) pop(s);
}

static void start_tag(State *s, const Token *token) {
    Tag tag = token->tag;
    if (current(s)->is_foreign) start_in_foreign(s, token);
    else if (TRAITS[tag] & UNSUPPORTED || (s->is_in_select && tag != T_option && tag != T_optgroup)) s->gave_up = true;
    else if (s->phase != BODY && !s->templates && start_before_body(s, token)) return;
    else if (TRAITS[tag] & TABLE_PART) start_table_part(s, token);
    else if (is_between_cells(s) && (current(s)->tag == T_colgroup || (tag != T_script && tag != T_style)))
        s->gave_up = true;
    else if (TRAITS[tag] & FORMATTING) start_formatting(s, token);
    else start_in_body(s, token);
}

static void end_other(State *s, const Token *token) {
    for (int depth = s->depth; depth > 0; depth--) {
        bool is_it = is_named_as(s, &s->tape->entries[s->stack[depth].entry], token);
        if (is_it) pop_from(s, depth);
        if (is_it || TRAITS[s->stack[depth].tag] & SPECIAL) return;
    }
}

static void end_form(State *s) {
    int depth = in_scope(s, T_form);
    s->gave_up |= s->templates;
    if (depth && s->stack[depth].entry == s->form) {
        while (TRAITS[current(s)->tag] & OPTIONAL_END) pop(s);
        s->gave_up |= s->depth != depth;
        pop(s);
    } else {
        s->gave_up |= depth && s->form; /* the one that it means may be further out */
    }
    s->form = 0;
}

static void end_in_body(State *s, const Token *token) {
    Tag tag = token->tag;
    unsigned traits = TRAITS[tag];
    if (tag == T_body || tag == T_html) return; /* what follows goes where it would have gone */
    if (tag == T_form) {
        end_form(s);
    } else if (tag == T_br || (tag == T_p && !in_scope(s, T_p))) {
        s->gave_up |= is_between_cells(s);
        if (tag == T_br) reopen_formatting(s);
        append(s, tag, 0, 0, 0);
    } else if (traits & FORMATTING) {
        end_formatting(s, token);
    } else if (tag == T_template) {
        for (int open = s->templates; open && s->templates == open;) {
            if (current(s)->tag == T_template) clear_to_marker(s);
            pop(s);
        }
    } else if (traits & (CLOSES_P | MARKER) || tag == T_button) {
        if (close_in_scope(s, tag) && traits & MARKER) clear_to_marker(s);
    } else {
        end_other(s, token);
        s->is_in_select &= tag != T_select;
    }
}

/* Whether its end tag, straight after its content, does nothing but close it. */
static inline bool is_plain_end(Tag tag) {
    return tag == T_span || (TRAITS[tag] & CLOSES_P && tag != T_form);
}

static void end_tag(State *s, const Token *token) {
    Tag tag = token->tag, open = current(s)->tag;
    if (current(s)->is_foreign) {
        s->gave_up |= !is_named_as(s, current_entry(s), token);
        pop(s);
    } else if (open == tag && (TRAITS[tag] & RAW || (s->phase == BODY && is_plain_end(tag)))) {
        pop(s);
    } else if (s->phase != BODY && !s->templates && end_before_body(s, tag)) {
        return;
    } else if (s->is_in_select && tag != T_option && tag != T_optgroup && tag != T_select) {
        s->gave_up = true;
    } else if ((open == T_template && tag != open) || (open == T_colgroup && tag != open && tag != T_table)) {
        s->gave_up = true;
    } else if (TRAITS[tag] & TABLE_PART || tag == T_table) {
        end_table_part(s, tag);
    } else {
        end_in_body(s, token);
    }
}

static void text(State *s, uint32_t start, uint32_t end) {
    Bytes source = s->tape->source;
    bool is_before_body = s->phase != BODY && !s->templates;
    if (is_before_body || is_between_cells(s)) {
        uint32_t first = start;
        while (first < end && is_space(source[first])) first++;
        if (is_before_body && first == end) return;
        s->gave_up |= first < end && (!is_before_body || source[first] == '&'); /* which may stand for a space */
        if (is_before_body) enter(s, BODY, &IMPLIED), start = first;
    } else if (has_closed_formatting(s)) {
        s->gave_up |= current(s)->is_foreign || current(s)->tag == T_template;
        reopen_formatting(s);
    }
    append(s, T_TEXT, start, end, 0);
}

/* A line break straight after a pre or textarea tag is dropped. */
static uint32_t past_line_break(State *s, uint32_t at) {
    Bytes source = s->tape->source;
    uint32_t size = s->tape->size;
    s->gave_up |= size - at > 2 && source[at] == '&' && (source[at + 1] == '#' || source[at + 1] == 'N');
    s->gave_up |= size - at > 2 && !memcmp(source + at, "</>", 3);
    at += at < size && source[at] == '\r';
    return at + (at < size && source[at] == '\n');
}

static uint32_t after_start_tag(State *s, uint32_t at) {
    Tag tag = current(s)->tag;
    if (current(s)->entry != s->tape->count - 1) return at;
    if (tag == T_pre || tag == T_textarea) at = past_line_break(s, at);
    if (!(TRAITS[tag] & RAW)) return at;
    uint32_t end = raw_text_end(s->tape, at, tag);
    if (end > at) append(s, tag == T_title || tag == T_textarea ? T_TEXT : T_RAW_TEXT, at, end, 0);
    return end;
}

/* False if only the full parser can tell. The caller frees the entries either way. */
static bool fill_tape(Tape *tape) {
    State state = {.tape = tape}, *s = &state;
    Token token = {.kind = COMMENT};
    tape->capacity = tape->size / 24 + 16;
    if (memchr(tape->source, 0, tape->size) || !(tape->entries = malloc(sizeof(Entry) * tape->capacity))) return false;
    append(s, T_ROOT, 0, 0, 0);
    for (uint32_t at = 0; token.kind != END_OF_FILE && !s->gave_up;) {
        at = next_token(tape, at, &token);
        if (token.kind == TEXT) {
            text(s, token.start, token.end);
        } else if (token.kind == START_TAG) {
            start_tag(s, &token);
            if (current(s)->tag == token.tag) at = after_start_tag(s, at);
        } else if (token.kind == END_TAG) {
            end_tag(s, &token);
        } else if (token.kind == DOCTYPE && s->phase == INITIAL && !s->has_begun) {
            s->doctype_start = token.start, s->doctype_end = token.end;
        } else if (token.kind == CDATA) {
            s->gave_up |= current(s)->is_foreign;
        }
        s->has_begun |= token.kind == END_TAG || token.kind == DOCTYPE;
    }
    enter(s, BODY, &IMPLIED);
    pop_from(s, 1);
    tape->entries[0].after = tape->count;
    return !s->gave_up;
}
