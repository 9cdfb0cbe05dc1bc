#include "recorder/unwind/eh_frame.h"

/* A pointer's encoding: its format in the low half, and what it is relative to in the high one. */
enum {
    POINTER_NATIVE = 0x00,
    POINTER_UNSIGNED_LEB128 = 0x01,
    POINTER_UNSIGNED_2 = 0x02,
    POINTER_UNSIGNED_4 = 0x03,
    POINTER_SIGNED_LEB128 = 0x09,
    POINTER_SIGNED_2 = 0x0a,
    POINTER_SIGNED_4 = 0x0b,
    POINTER_FORMAT = 0x0f,
    POINTER_FROM_ITSELF = 0x10,
    POINTER_FROM_HEADER = 0x30,
    POINTER_BASE = 0x70,
};

/* .eh_frame_hdr as every linker writes it: a table sorted by function, in offsets from itself. */
struct search_table {
    uint8_t version, section_encoding, count_encoding, row_encoding;
    int32_t section;
    uint32_t count;
    struct {
        int32_t function, entry;
    } rows[];
};

/* What a common entry says about the layout of the entries that name it. */
struct entry_layout {
    uint8_t pointer_encoding;
    bool has_augmentation;
};

static uint64_t read_number(struct cursor *cursor, uint8_t encoding)
{
    switch (encoding & POINTER_FORMAT) {
    case POINTER_UNSIGNED_LEB128:
        return cursor_unsigned(cursor);
    case POINTER_SIGNED_LEB128:
        return cursor_signed(cursor);
    case POINTER_UNSIGNED_2:
        return cursor_fixed(cursor, 2);
    case POINTER_SIGNED_2:
        return (int16_t)cursor_fixed(cursor, 2);
    case POINTER_UNSIGNED_4:
        return cursor_fixed(cursor, 4);
    case POINTER_SIGNED_4:
        return (int32_t)cursor_fixed(cursor, 4);
    default:
        return cursor_fixed(cursor, 8);
    }
}

static uintptr_t read_pointer(struct cursor *cursor, uint8_t encoding)
{
    uintptr_t base = (encoding & POINTER_BASE) == POINTER_FROM_ITSELF ? (uintptr_t)cursor->at : 0;
    return base + read_number(cursor, encoding);
}

/* The last entry that starts at or before the instruction, or NULL. */
static const uint8_t *search(const uint8_t *header, uintptr_t instruction)
{
    const struct search_table *table = (const void *)header;
    if (table->version != 1 || (table->section_encoding & POINTER_FORMAT) != POINTER_SIGNED_4 ||
        table->count_encoding != POINTER_UNSIGNED_4 ||
        table->row_encoding != (POINTER_FROM_HEADER | POINTER_SIGNED_4))
        return NULL;
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)header + table->rows[middle].function <= instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? header + table->rows[low - 1].entry : NULL;
}

/* Empty for the 64-bit form, which no compiler uses in .eh_frame. */
static struct cursor entry_body(const uint8_t *entry)
{
    uint32_t length;
    memcpy(&length, entry, sizeof length);
    const uint8_t *body = entry + sizeof length;
    return (struct cursor){body, length == UINT32_MAX ? body : body + length};
}

/* Each letter stands for a field of the data. Those not named here have none. */
static void read_augmentation(const char *letters, struct cursor data, struct entry_layout *layout,
                              struct frame_description *description)
{
    for (; *letters; letters++) {
        if (*letters == 'R')
            layout->pointer_encoding = cursor_fixed(&data, 1);
        else if (*letters == 'S')
            description->is_signal_frame = true;
        else if (*letters == 'P') /* the personality routine */
            read_number(&data, cursor_fixed(&data, 1));
        else if (*letters == 'L') /* the encoding of exception tables */
            cursor_take(&data, 1);
    }
}

static bool read_common_entry(struct cursor body, struct entry_layout *layout,
                              struct frame_description *description)
{
    uint32_t identifier = cursor_fixed(&body, 4);
    uint8_t version = cursor_fixed(&body, 1);
    const char *letters = (const char *)body.at;
    cursor_take(&body, strnlen(letters, body.end - body.at) + 1);
    if (identifier != 0 || (version != 1 && version != 3) || body.at == body.end)
        return false;
    description->code_factor = cursor_unsigned(&body);
    description->data_factor = cursor_signed(&body);
    description->return_register = version == 1 ? cursor_fixed(&body, 1) : cursor_unsigned(&body);
    layout->has_augmentation = letters[0] == 'z';
    if (layout->has_augmentation)
        read_augmentation(letters, cursor_block(&body), layout, description);
    description->common_program = body;
    return layout->has_augmentation || !letters[0];
}

bool eh_frame_find(const uint8_t *header, uintptr_t instruction,
                   struct frame_description *description)
{
    const uint8_t *entry = search(header, instruction);
    if (!entry)
        return false;
    struct cursor body = entry_body(entry);
    const uint8_t *common_entry = body.at;
    common_entry -= cursor_fixed(&body, 4);
    struct entry_layout layout = {.pointer_encoding = POINTER_NATIVE};
    *description = (struct frame_description){0};
    if (body.at == body.end || !read_common_entry(entry_body(common_entry), &layout, description))
        return false;
    description->start = read_pointer(&body, layout.pointer_encoding);
    uint64_t size = read_number(&body, layout.pointer_encoding);
    if (layout.has_augmentation)
        cursor_block(&body);
    description->own_program = body;
    return instruction - description->start < size;
}
