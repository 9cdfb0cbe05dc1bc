/* Attaches to a record what the program's pointers lead to. No pointer or count is trusted: what
 * cannot be read is left out, and what is past a limit is cut. `owner` is a parameter's index. */
#ifndef RECORDER_CAPTURE_H
#define RECORDER_CAPTURE_H

#include "recorder/record.h"

/* How to follow the pointers inside one element of a type. The generator makes these. */
struct shape {
    uint32_t size;
    uint32_t link_count;
    const struct link *links;
};

/* An integer inside the same element; its size is 0 if there is none. */
struct sibling {
    uint16_t offset, size;
};

struct link {
    enum { LINK_ARRAY, LINK_STRING, LINK_PROPERTIES, LINK_CHAIN } kind;
    uint32_t offset;
    const struct shape *target;
    uint32_t fixed_count; /* if there is no `count` */
    struct sibling count;
    struct sibling tag; /* in a union, the link holds only if this has `tag_value` */
    uint64_t tag_value;
    const struct chained *chain;
};

/* The structs that an extension chain may hold. The last stands for any other type, and a row
 * without a shape follows it. */
struct chained {
    uint32_t type;
    const struct shape *shape;
};

struct record capture_array(struct record record, unsigned owner, uint64_t address, uint64_t count,
                            uint32_t element_size);
/* A `length` of 0 means up to its NUL. */
struct record capture_string(struct record record, unsigned owner, uint64_t address,
                             uint64_t length);
struct record capture_properties(struct record record, unsigned owner, uint64_t address,
                                 uint32_t element_size);
struct record capture_shaped(struct record record, unsigned owner, uint64_t address, uint64_t count,
                             const struct shape *shape);
/* An array of pointers, and their targets, whose sizes are in the array of u64 at `lengths`. */
struct record capture_each(struct record record, unsigned owner, uint64_t address, uint64_t count,
                           uint64_t lengths, bool are_strings);
/* Starts an attachment of `size` bytes that the hook fills itself, and returns where they go. NULL
 * if there is no room. */
uint8_t *capture_open(struct record *record, unsigned owner, uint64_t address, size_t size);
/* memcpy for the program's bytes, which are known to be readable. */
void capture_copy(uint8_t *to, uint64_t from, size_t size);
/* The unsigned integer at this address, or `otherwise` if it cannot be read. */
uint64_t capture_peek(uint64_t address, size_t size, uint64_t otherwise);

INLINE struct record capture_word(struct record record, unsigned owner, uint64_t address,
                                  uint32_t size)
{
    *(uint32_t *)record.end = owner << ATTACHMENT_OWNER_SHIFT | size;
    memcpy(record.end + RECORD_WORD, (const void *)address, size);
    record.end += RECORD_WORD + size;
    return record;
}

/* capture_array, inline for what most pointers are: NULL, or one number on the stack. */
INLINE struct record capture(struct record record, unsigned owner, uint64_t address, uint64_t count,
                             uint32_t element_size)
{
    if (!address)
        return record;
    const struct readable_pages *pages = &this_thread->pages;
    if (8 % element_size == 0 && count == 8 / element_size && readable_known(pages, address, 8))
        return capture_word(record, owner, address, 8);
    if (4 % element_size == 0 && count == 4 / element_size && readable_known(pages, address, 4))
        return capture_word(record, owner, address, 4);
    return capture_array(record, owner, address, count, element_size);
}

/* How much of an output was filled: its room, or less if the output at `filled` says so. */
INLINE uint64_t capture_filled(uint64_t room, uint64_t filled, size_t size)
{
    uint64_t count = room;
    if (filled && readable_known(&this_thread->pages, filled, size)) {
        count = 0;
        memcpy(&count, (const void *)filled, size);
    } else if (filled) {
        count = capture_peek(filled, size, room);
    }
    return count < room ? count : room;
}

#endif
