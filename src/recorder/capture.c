#include "recorder/capture.h"

#include "recorder/table.h"

enum {
    /* Longer ones go to the table, where a repeat costs nothing. */
    INLINE_STRING_LIMIT = 256,
    INLINE_LIMIT = 32 << 10,
    /* Of elements wider than a byte. Bytes, such as a program's source, reach TABLE_SIZE_LIMIT. */
    ELEMENT_LIMIT = 64 << 10,
    PROPERTY_LIMIT = 256,
    LINK_DEPTH_LIMIT = 16,
};

static size_t readable_size(uint64_t address, size_t size)
{
    struct readable_pages *pages = &this_thread->pages;
    return size - 1 < READABLE_PAGE && readable_known(pages, address, size)
               ? size
               : readable_prefix(pages, address, size);
}

/* In a program built with AddressSanitizer, memcpy and strnlen would end it for a count that is too
 * large, where the runtime only refuses the call. The empty asm keeps this loop, and that of
 * length_unwatched, from becoming calls of those. The last piece may overlap the one before. */
INLINE void copy_in_pieces(uint8_t *to, uint64_t from, size_t size, size_t piece)
{
    for (size_t done = 0; done < size - piece; done += piece) {
        __builtin_memcpy(to + done, (const void *)(from + done), piece);
        __asm__("" : "+r"(done));
    }
    __builtin_memcpy(to + size - piece, (const void *)(from + size - piece), piece);
}

HOT void capture_copy(uint8_t *to, uint64_t from, size_t size)
{
    enum { WIDE = 64 };
    if (size >= WIDE)
        copy_in_pieces(to, from, size, WIDE);
    else if (size >= sizeof(uint64_t))
        copy_in_pieces(to, from, size, sizeof(uint64_t));
    else if (size)
        copy_in_pieces(to, from, size, 1);
}

static size_t length_unwatched(const char *string, size_t limit)
{
    size_t length = 0;
    for (; length < limit && string[length]; length++)
        __asm__("" : "+r"(length));
    return length;
}

/* The bytes are known to be readable. */
static inline uint64_t load(uint64_t address, size_t size)
{
    /* Each in a variable of its own size: a wide load waits long for a narrow store to its bytes.
     */
    if (size == sizeof(uint64_t)) {
        uint64_t wide;
        memcpy(&wide, (const void *)address, sizeof wide);
        return wide;
    }
    if (size == sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const void *)address, sizeof word);
        return word;
    }
    uint64_t value = 0;
    capture_copy((uint8_t *)&value, address, size);
    return value;
}

HOT uint64_t capture_peek(uint64_t address, size_t size, uint64_t otherwise)
{
    if (!readable(&this_thread->pages, address, size))
        return otherwise;
    return load(address, size);
}

static bool make_room(struct record *record, size_t size)
{
    size_t used = record->end - record->start;
    if (used + size + RECORD_SLACK > RECORD_SIZE_LIMIT)
        return false;
    if (size + RECORD_SLACK <= (size_t)(this_thread->limit - record->end))
        return true;
    uint8_t *start = thread_move_record(record->start, used, size + RECORD_SLACK);
    if (start)
        *record = (struct record){start, start + used};
    return start != NULL;
}

HOT static uint8_t *open_attachment(struct record *record, unsigned owner, uint64_t address,
                                    size_t size, uint32_t flags)
{
    if (!make_room(record, RECORD_WORD + sizeof address + record_padded(size)))
        return NULL;
    *(uint32_t *)record->end = owner << ATTACHMENT_OWNER_SHIFT | flags | size;
    uint8_t *bytes = record->end + RECORD_WORD;
    if (owner == ATTACHMENT_BY_ADDRESS)
        bytes = mempcpy(bytes, &address, sizeof address);
    record->end = bytes + record_padded(size);
    return bytes;
}

HOT uint8_t *capture_open(struct record *record, unsigned owner, uint64_t address, size_t size)
{
    return open_attachment(record, owner, address, size, 0);
}

/* The bytes are known to be readable. `flags` may ask for the table. */
HOT static struct record attach(struct record record, unsigned owner, uint64_t address, size_t size,
                                uint32_t flags)
{
    const void *bytes = (const void *)address;
    uint32_t number;
    bool is_crowded = record.end - record.start > RECORD_SIZE_LIMIT / 2;
    if (size > INLINE_LIMIT || is_crowded || (flags & ATTACHMENT_IN_TABLE)) {
        if (!(number = table_intern(TABLE_BYTES, bytes, size)))
            return record;
        flags |= ATTACHMENT_IN_TABLE;
        bytes = &number;
        size = sizeof number;
    }
    uint8_t *place = open_attachment(&record, owner, address, size, flags);
    if (place)
        capture_copy(place, (uint64_t)bytes, size);
    return record;
}

static uint64_t element_limit(uint32_t element_size)
{
    return element_size == 1 ? TABLE_SIZE_LIMIT : ELEMENT_LIMIT;
}

/* Lowers `count` to the elements that were read. */
HOT static struct record attach_array(struct record record, unsigned owner, uint64_t address,
                                      uint64_t *count, uint32_t element_size, uint64_t limit)
{
    uint64_t wanted = *count;
    size_t size = (wanted < limit ? wanted : limit) * element_size;
    size_t got =
        address ? readable_size(address, size < TABLE_SIZE_LIMIT ? size : TABLE_SIZE_LIMIT) : 0;
    *count = got == size && wanted <= limit ? wanted : got / element_size;
    if (!address || (wanted && !*count))
        return record;
    return attach(record, owner, address, *count * element_size,
                  *count < wanted ? ATTACHMENT_CUT : 0);
}

struct record capture_array(struct record record, unsigned owner, uint64_t address, uint64_t count,
                            uint32_t element_size)
{
    return attach_array(record, owner, address, &count, element_size, element_limit(element_size));
}

/* False if no NUL was found in what can be read, up to the limit. */
static bool measure_string(uint64_t address, size_t *length)
{
    for (*length = 0; *length < TABLE_SIZE_LIMIT;) {
        uint64_t at = address + *length;
        size_t in_page = READABLE_PAGE - at % READABLE_PAGE;
        if (!readable(&this_thread->pages, at, 1))
            return false;
        size_t found = length_unwatched((const char *)at, in_page);
        *length += found;
        if (found < in_page && *length <= TABLE_SIZE_LIMIT)
            return true;
    }
    *length = TABLE_SIZE_LIMIT;
    return false;
}

struct record capture_string(struct record record, unsigned owner, uint64_t address,
                             uint64_t length)
{
    if (!address)
        return record;
    size_t size;
    bool whole;
    if (length) {
        size = readable_size(address, length < TABLE_SIZE_LIMIT ? length : TABLE_SIZE_LIMIT);
        whole = size == length;
    } else {
        whole = measure_string(address, &size);
    }
    if (!whole && !size)
        return record;
    return attach(record, owner, address, size,
                  (whole ? 0 : ATTACHMENT_CUT) |
                      (size > INLINE_STRING_LIMIT ? ATTACHMENT_IN_TABLE : 0));
}

struct record capture_properties(struct record record, unsigned owner, uint64_t address,
                                 uint32_t element_size)
{
    uint64_t count = 0;
    while (address && count < PROPERTY_LIMIT &&
           capture_peek(address + count * element_size, element_size, 0))
        count += 2;
    return capture_array(record, owner, address, count + 1, element_size);
}

static struct record follow(struct record record, unsigned owner, uint64_t address, uint64_t count,
                            const struct shape *shape, unsigned depth, unsigned *budget);

static uint64_t sibling_value(uint64_t element, struct sibling sibling, uint64_t otherwise)
{
    return sibling.size ? load(element + sibling.offset, sibling.size) : otherwise;
}

/* A struct of a type that is not described still shows its type, and leads on. */
static const struct shape *chained_shape(const struct chained *chain, uint64_t address)
{
    uint32_t type = capture_peek(address, sizeof type, 0);
    while (chain[1].shape && chain->type != type)
        chain++;
    return chain->shape;
}

/* The element has just been attached, so it is readable. */
static inline struct record follow_link(struct record record, uint64_t element,
                                        const struct link *link, unsigned depth, unsigned *budget)
{
    uint64_t target = load(element + link->offset, sizeof target);
    if (!target || sibling_value(element, link->tag, link->tag_value) != link->tag_value)
        return record;
    --*budget;
    uint64_t count = sibling_value(element, link->count, link->fixed_count);
    if (link->kind == LINK_STRING)
        return capture_string(record, ATTACHMENT_BY_ADDRESS, target, count);
    if (link->kind == LINK_PROPERTIES)
        return capture_properties(record, ATTACHMENT_BY_ADDRESS, target, link->target->size);
    const struct shape *shape =
        link->kind == LINK_CHAIN ? chained_shape(link->chain, target) : link->target;
    return follow(record, ATTACHMENT_BY_ADDRESS, target, count, shape, depth + 1, budget);
}

/* `depth` ends a chain that loops, and `budget` a web of them. */
HOT static struct record follow(struct record record, unsigned owner, uint64_t address,
                                uint64_t count, const struct shape *shape, unsigned depth,
                                unsigned *budget)
{
    record = attach_array(record, owner, address, &count, shape->size, element_limit(shape->size));
    for (uint64_t i = 0; shape->link_count && depth < LINK_DEPTH_LIMIT && i < count; i++)
        for (uint32_t j = 0; j < shape->link_count && *budget; j++)
            record =
                follow_link(record, address + i * shape->size, &shape->links[j], depth, budget);
    return record;
}

HOT struct record capture_shaped(struct record record, unsigned owner, uint64_t address,
                                 uint64_t count, const struct shape *shape)
{
    unsigned budget = ATTACHMENT_COUNT_LIMIT / 2;
    return follow(record, owner, address, count, shape, 0, &budget);
}

struct record capture_each(struct record record, unsigned owner, uint64_t address, uint64_t count,
                           uint64_t lengths, bool are_strings)
{
    enum { WIDTH = sizeof(uint64_t) };
    record = attach_array(record, owner, address, &count, WIDTH, ATTACHMENT_COUNT_LIMIT / 2);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t target = capture_peek(address + i * WIDTH, WIDTH, 0);
        uint64_t length = lengths ? capture_peek(lengths + i * WIDTH, WIDTH, 0) : 0;
        record = are_strings ? capture_string(record, ATTACHMENT_BY_ADDRESS, target, length)
                             : capture_array(record, ATTACHMENT_BY_ADDRESS, target, length, 1);
    }
    return record;
}
