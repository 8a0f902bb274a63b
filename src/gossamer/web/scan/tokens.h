/* Cuts markup into tokens, by the states of WHATWG HTML 13.2.5. Nothing is copied or decoded. */

#pragma once

#include <string.h>

#include "tape.h"

typedef enum { END_OF_FILE, TEXT, START_TAG, END_TAG, DOCTYPE, CDATA, COMMENT } TokenKind;

typedef struct {
    TokenKind kind;
    Tag tag;
    uint32_t start, end, names; /* as in an entry */
    bool closes_itself;
} Token;

typedef struct {
    Bytes name, name_end, value, value_end;
} Attribute;

/* Names */

enum { SPACE = 1, ENDS_TAG_NAME = 2, ENDS_ATTRIBUTE_NAME = 4, ENDS_NAMES = ENDS_TAG_NAME | ENDS_ATTRIBUTE_NAME };
static const uint8_t CLASSES[256] = {
    [' '] = SPACE | ENDS_NAMES, ['\n'] = SPACE | ENDS_NAMES, ['\t'] = SPACE | ENDS_NAMES, ['\r'] = SPACE | ENDS_NAMES,
    ['\f'] = SPACE | ENDS_NAMES, ['/'] = ENDS_NAMES, ['>'] = ENDS_NAMES, ['='] = ENDS_ATTRIBUTE_NAME,
};

enum { SLOT_BITS = 10, SLOTS = 1 << SLOT_BITS, KEY_LENGTH = 8 };
static uint8_t tag_in_slot[SLOTS], name_length[TAG_COUNT], lowered[256];
static uint64_t key_of_tag[TAG_COUNT];

static inline bool is_space(unsigned char c) { return CLASSES[c] & SPACE; }

static inline bool is_letter(unsigned char c) { return (unsigned char)((c | 0x20) - 'a') < 26; }

/* These factors give the attributes that are asked for a bit each, which `class` and its like do not share. */
static inline uint32_t name_bit(Bytes name, size_t length) {
    return 1u << ((lowered[name[0]] * 1u + lowered[name[length - 1]] * 31u + length * 9u) & 31);
}

static inline bool is_same_name(Bytes one, Bytes other, size_t length) {
    while (length && lowered[*one] == lowered[*other]) one++, other++, length--;
    return !length;
}

/* `key` becomes the name's last bytes, in lower case. */
static inline Bytes read_name(Bytes at, Bytes end, uint64_t *key) {
    for (*key = 0; at < end && !(CLASSES[*at] & ENDS_TAG_NAME); at++) *key = *key << 8 | lowered[*at];
    return at;
}

static inline Bytes name_end(Bytes name, Bytes end) { return read_name(name, end, &(uint64_t){0}); }

static inline size_t slot_of(uint64_t key) { return (size_t)(key * 0x9E3779B97F4A7C15u >> (64 - SLOT_BITS)); }

static inline Tag tag_with_key(uint64_t key, Bytes name, size_t length) {
    for (size_t slot = slot_of(key); tag_in_slot[slot]; slot = (slot + 1) % SLOTS) {
        Tag tag = tag_in_slot[slot];
        if (key_of_tag[tag] != key || name_length[tag] != length) continue;
        if (length <= KEY_LENGTH || is_same_name(name, (Bytes)TAG_NAMES[tag], length)) return tag;
    }
    return T_OTHER;
}

static Tag tag_named(Bytes name, size_t length) {
    uint64_t key;
    read_name(name, name + length, &key);
    return tag_with_key(key, name, length);
}

static void index_tag_names(void) {
    for (int c = 0; c < 256; c++) lowered[c] = (uint8_t)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
    memset(tag_in_slot, 0, sizeof tag_in_slot);
    for (int tag = T_RAW_TEXT + 1; tag < TAG_COUNT; tag++) {
        Bytes name = (Bytes)TAG_NAMES[tag];
        name_length[tag] = (uint8_t)strlen(TAG_NAMES[tag]);
        read_name(name, name + name_length[tag], &key_of_tag[tag]);
        size_t slot = slot_of(key_of_tag[tag]);
        while (tag_in_slot[slot]) slot = (slot + 1) % SLOTS;
        tag_in_slot[slot] = (uint8_t)tag;
    }
}

/* Tokens */

static inline Bytes find(Bytes at, Bytes end, unsigned char wanted) {
    Bytes found = memchr(at, wanted, (size_t)(end - at));
    return found ? found : end;
}

static inline Bytes past_spaces(Bytes at, Bytes end) {
    while (at < end && is_space(*at)) at++;
    return at;
}

static inline bool starts_with(Bytes at, Bytes end, const char *text) {
    size_t length = strlen(text);
    return (size_t)(end - at) >= length && is_same_name(at, (Bytes)text, length);
}

/* False at the tag's ">", or at the end. */
static inline bool next_attribute(Bytes *position, Bytes end, Attribute *attribute) {
    Bytes at = *position;
    while (at < end && (is_space(*at) || *at == '/')) at++;
    if (at == end || *at == '>') return *position = at, false;
    attribute->name = at++;
    while (at < end && !(CLASSES[*at] & ENDS_ATTRIBUTE_NAME)) at++;
    attribute->name_end = attribute->value = attribute->value_end = at;
    at = past_spaces(at, end);
    if (at < end && *at == '=') {
        at = past_spaces(at + 1, end);
        if (at < end && (*at == '"' || *at == '\'')) {
            attribute->value = at + 1;
            attribute->value_end = at = find(at + 1, end, *at);
            at += at < end;
        } else {
            attribute->value = at;
            while (at < end && !is_space(*at) && *at != '>') at++;
            attribute->value_end = at;
        }
    }
    return *position = at, true;
}

static inline uint32_t read_tag(const Tape *tape, Bytes name, TokenKind kind, Token *token) {
    uint64_t key;
    Bytes end = tape->source + tape->size, at = read_name(name, end, &key), last = at;
    Attribute attribute;
    token->tag = tag_with_key(key, name, (size_t)(at - name));
    token->names = 0;
    while (next_attribute(&at, end, &attribute)) {
        token->names |= name_bit(attribute.name, (size_t)(attribute.name_end - attribute.name));
        last = at;
    }
    token->kind = at == end ? END_OF_FILE : kind; /* a tag that is cut off is dropped */
    token->start = (uint32_t)(name - tape->source);
    token->end = (uint32_t)(at - tape->source);
    token->closes_itself = at > last && at[-1] == '/';
    return token->end + (at < end);
}

/* `at` is just after the "<!--". */
static Bytes comment_end(Bytes at, Bytes end) {
    Bytes close = at;
    while ((close = find(close, end, '>')) < end) {
        if (close[-1] == '-' && close[-2] == '-') break;
        if (close - at >= 3 && close[-1] == '!' && close[-2] == '-' && close[-3] == '-') break;
        close++;
    }
    return close;
}

static inline bool opens_markup(Bytes at, Bytes end) {
    return end - at > 1 && (is_letter(at[1]) || at[1] == '!' || at[1] == '?' || (at[1] == '/' && end - at > 2));
}

/* Gives the offset of the token after it. */
static inline uint32_t next_token(const Tape *tape, uint32_t offset, Token *token) {
    Bytes at = tape->source + offset, end = tape->source + tape->size;
    token->start = offset;
    if (at == end) return token->kind = END_OF_FILE, offset;
    if (*at != '<' || !opens_markup(at, end)) {
        do at = find(at + 1, end, '<');
        while (at < end && !opens_markup(at, end));
        token->kind = TEXT;
        return token->end = (uint32_t)(at - tape->source);
    }
    if (is_letter(at[1])) return read_tag(tape, at + 1, START_TAG, token);
    if (at[1] == '/' && is_letter(at[2])) return read_tag(tape, at + 2, END_TAG, token);
    token->kind = starts_with(at, end, "<!doctype") ? DOCTYPE : starts_with(at, end, "<![") ? CDATA : COMMENT;
    at = starts_with(at, end, "<!--") ? comment_end(at + 4, end) : find(at, end, '>');
    return token->end = (uint32_t)(at - tape->source) + (at < end);
}

static bool is_tag_at(Bytes name, Bytes end, Tag tag) {
    size_t length = name_length[tag];
    return (size_t)(end - name) > length && CLASSES[name[length]] & ENDS_TAG_NAME &&
           is_same_name(name, (Bytes)TAG_NAMES[tag], length);
}

/* After a "<!--" in a script, a "<script" needs an end tag of its own, until the next "-->". */
static Bytes escape_end(Bytes at, Bytes end) {
    bool is_nested = false;
    for (; at < end; at++) {
        if (*at == '>' && at[-1] == '-' && at[-2] == '-') break;
        if (*at != '<' || end - at < 2) continue;
        if (at[1] == '/' && is_tag_at(at + 2, end, T_script)) {
            if (!is_nested) break;
            is_nested = false;
        } else if (is_tag_at(at + 1, end, T_script)) {
            is_nested = true;
        }
    }
    return at;
}

/* Where the end tag of a script, style, title or the like begins. */
static uint32_t raw_text_end(const Tape *tape, uint32_t offset, Tag tag) {
    Bytes at = tape->source + offset, end = tape->source + tape->size;
    while ((at = find(at, end, '<')) < end) {
        if (end - at > 1 && at[1] == '/' && is_tag_at(at + 2, end, tag)) break;
        at = tag == T_script && starts_with(at, end, "<!--") ? escape_end(at + 4, end) : at + 1;
    }
    return (uint32_t)(at - tape->source);
}
