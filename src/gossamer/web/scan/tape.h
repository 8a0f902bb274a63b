/* A page's elements and text as offsets into its UTF-8 source, in one flat array in document order. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef const unsigned char *Bytes;

/* What the rules of tree construction tell apart. */
enum {
    SPECIAL = 1 << 0,
    SCOPE = 1 << 1, /* an end tag inside it closes nothing outside */
    VOID = 1 << 2,
    CLOSES_P = 1 << 3,
    FORMATTING = 1 << 4,
    MARKER = 1 << 5, /* formatting neither enters nor leaves it */
    IN_HEAD = 1 << 6,
    RAW = 1 << 7, /* it holds only text */
    TABLE_PART = 1 << 8,
    HEADING = 1 << 9,
    LEAVES_SVG = 1 << 10,
    HOLDS_HTML = 1 << 11, /* within SVG or MathML */
    OPTIONAL_END = 1 << 12,
    UNSUPPORTED = 1 << 13,
    NOT_INLINE = 1 << 14, /* it reopens no formatting */
    BLOCK = SPECIAL | CLOSES_P | NOT_INLINE,
    STYLING = FORMATTING | LEAVES_SVG,
    METADATA = SPECIAL | IN_HEAD | NOT_INLINE,
};

#define TAGS(X) \
    X(a, FORMATTING) X(address, BLOCK) X(applet, SPECIAL | SCOPE | MARKER) X(area, SPECIAL | VOID) X(article, BLOCK) \
    X(aside, BLOCK) X(b, STYLING) X(base, METADATA | VOID) X(basefont, UNSUPPORTED) X(bgsound, UNSUPPORTED) \
    X(big, STYLING) X(blockquote, BLOCK | LEAVES_SVG) X(body, SPECIAL | LEAVES_SVG) \
    X(br, SPECIAL | VOID | LEAVES_SVG) X(button, SPECIAL) X(caption, SPECIAL | SCOPE | MARKER | TABLE_PART) \
    X(center, BLOCK | LEAVES_SVG) X(code, STYLING) X(col, SPECIAL | VOID | TABLE_PART) \
    X(colgroup, SPECIAL | TABLE_PART) X(dd, BLOCK | LEAVES_SVG | OPTIONAL_END) X(desc, HOLDS_HTML) X(details, BLOCK) \
    X(dialog, CLOSES_P | NOT_INLINE) X(dir, BLOCK) X(div, BLOCK | LEAVES_SVG) X(dl, BLOCK | LEAVES_SVG) \
    X(dt, BLOCK | LEAVES_SVG | OPTIONAL_END) X(em, STYLING) X(embed, SPECIAL | VOID | LEAVES_SVG) X(fieldset, BLOCK) \
    X(figcaption, BLOCK) X(figure, BLOCK) X(font, STYLING) X(footer, BLOCK) X(foreignobject, HOLDS_HTML) \
    X(form, BLOCK) X(frame, UNSUPPORTED) X(frameset, UNSUPPORTED) X(h1, BLOCK | HEADING | LEAVES_SVG) \
    X(h2, BLOCK | HEADING | LEAVES_SVG) X(h3, BLOCK | HEADING | LEAVES_SVG) X(h4, BLOCK | HEADING | LEAVES_SVG) \
    X(h5, BLOCK | HEADING | LEAVES_SVG) X(h6, BLOCK | HEADING | LEAVES_SVG) X(head, SPECIAL | LEAVES_SVG) \
    X(header, BLOCK) X(hgroup, BLOCK) X(hr, BLOCK | VOID | LEAVES_SVG) X(html, SPECIAL | SCOPE) X(i, STYLING) \
    X(iframe, SPECIAL | RAW | NOT_INLINE) X(image, UNSUPPORTED) X(img, SPECIAL | VOID | LEAVES_SVG) \
    X(input, SPECIAL | VOID) X(keygen, UNSUPPORTED) X(li, BLOCK | LEAVES_SVG | OPTIONAL_END) X(link, METADATA | VOID) \
    X(listing, UNSUPPORTED | LEAVES_SVG) X(main, BLOCK) X(marquee, SPECIAL | SCOPE | MARKER) X(math, 0) \
    X(menu, BLOCK | LEAVES_SVG) X(meta, METADATA | VOID | LEAVES_SVG) X(mi, HOLDS_HTML) X(mn, HOLDS_HTML) \
    X(mo, HOLDS_HTML) X(ms, HOLDS_HTML) X(mtext, HOLDS_HTML) X(nav, BLOCK) X(nobr, STYLING) \
    X(noembed, SPECIAL | RAW | NOT_INLINE) X(noframes, UNSUPPORTED) X(noscript, SPECIAL) \
    X(object, SPECIAL | SCOPE | MARKER) X(ol, BLOCK | LEAVES_SVG) X(optgroup, OPTIONAL_END) X(option, OPTIONAL_END) \
    X(p, BLOCK | LEAVES_SVG | OPTIONAL_END) X(param, SPECIAL | VOID | NOT_INLINE) X(plaintext, UNSUPPORTED) \
    X(pre, BLOCK | LEAVES_SVG) X(rb, OPTIONAL_END | NOT_INLINE) X(rp, OPTIONAL_END | NOT_INLINE) \
    X(rt, OPTIONAL_END | NOT_INLINE) X(rtc, OPTIONAL_END | NOT_INLINE) X(ruby, LEAVES_SVG) X(s, STYLING) \
    X(script, METADATA | RAW) X(search, BLOCK) X(section, BLOCK) X(select, SPECIAL) X(small, STYLING) \
    X(source, SPECIAL | VOID | NOT_INLINE) X(span, LEAVES_SVG) X(strike, STYLING) X(strong, STYLING) \
    X(style, METADATA | RAW) X(sub, LEAVES_SVG) X(summary, BLOCK) X(sup, LEAVES_SVG) X(svg, 0) \
    X(table, SPECIAL | SCOPE | NOT_INLINE | LEAVES_SVG) X(tbody, SPECIAL | TABLE_PART) \
    X(td, SPECIAL | SCOPE | MARKER | TABLE_PART) X(template, METADATA | SCOPE | MARKER) \
    X(textarea, SPECIAL | RAW | NOT_INLINE) X(tfoot, SPECIAL | TABLE_PART) \
    X(th, SPECIAL | SCOPE | MARKER | TABLE_PART) \
    X(thead, SPECIAL | TABLE_PART) X(title, METADATA | RAW | HOLDS_HTML) X(tr, SPECIAL | TABLE_PART) \
    X(track, SPECIAL | VOID | NOT_INLINE) X(tt, STYLING) X(u, STYLING) X(ul, BLOCK | LEAVES_SVG) X(var, LEAVES_SVG) \
    X(wbr, SPECIAL | VOID) X(xmp, UNSUPPORTED)

#define AS_ENUM(name, traits) T_##name,
typedef enum { T_OTHER, T_ROOT, T_TEXT, T_RAW_TEXT, TAGS(AS_ENUM) TAG_COUNT } Tag;
#define AS_NAME(name, traits) [T_##name] = #name,
static const char *const TAG_NAMES[TAG_COUNT] = {TAGS(AS_NAME)};
#define AS_TRAITS(name, traits) [T_##name] = traits,
static const uint16_t TRAITS[TAG_COUNT] = {TAGS(AS_TRAITS)};

typedef struct {
    uint32_t start, end; /* of the text; of a tag's name and attributes, so after its "<" and before its ">" */
    uint32_t parent;
    uint32_t after;  /* the first entry that is not inside this one */
    uint32_t names;  /* a bit for each attribute, by `name_bit` */
    uint8_t tag;
    bool is_foreign; /* SVG or MathML */
    bool is_inert;   /* a template, or in one */
    bool is_implied; /* the source has no tag for it here */
} Entry;

/* Of all the entries with one tag, so that a search can pass over most of the tape. */
typedef struct {
    uint32_t first, after, names;
} Extent;

typedef struct {
    Bytes source;
    uint32_t size;
    Entry *entries;
    uint32_t count, capacity;
    Extent extents[TAG_COUNT];
    /* Asked, seldom, whether the doctype between two offsets means quirks mode. Below 0 is an error. */
    int (*is_quirky)(void *context, uint32_t start, uint32_t end);
    void *context;
} Tape;
