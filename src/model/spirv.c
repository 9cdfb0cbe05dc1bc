#include "model/spirv.h"

enum { MAGIC = 0x07230203, HEADER_WORDS = 5, WORD = 4, PARAMETER_LIMIT = 64 };

enum operation {
    OP_LINE = 8,
    OP_EXT_INST_IMPORT = 11,
    OP_EXT_INST = 12,
    OP_ENTRY_POINT = 15,
    OP_FUNCTION = 54,
    OP_FUNCTION_PARAMETER = 55,
    OP_FUNCTION_END = 56,
    OP_FUNCTION_CALL = 57,
    OP_LOAD = 61,
    OP_ACCESS_CHAIN = 65,
    OP_IN_BOUNDS_ACCESS_CHAIN = 66,
    OP_PTR_ACCESS_CHAIN = 67,
    OP_IN_BOUNDS_PTR_ACCESS_CHAIN = 70,
    OP_PTR_CAST_TO_GENERIC = 121,
    OP_GENERIC_CAST_TO_PTR = 122,
    OP_BITCAST = 124,
    OP_LABEL = 248,
};

/* A module declares its imports and entry points before its functions. */
struct scan {
    struct span module;
    struct map *readers;
    struct map entry_points; /* a function's id to its bits in `readers` */
    struct map functions;    /* the id of each that has been read, to its bits */
    struct map debug_sets;   /* imports whose instructions do nothing */
};

/* 0 past the end. */
static uint32_t word_at(struct span words, size_t index)
{
    uint32_t word = 0;
    if ((index + 1) * WORD <= words.size)
        memcpy(&word, words.data + index * WORD, WORD);
    return word;
}

static enum operation operation_of(struct span instruction)
{
    return word_at(instruction, 0) & 0xffff;
}

/* The instruction at word `*at`, which moves past it. Empty at the end. */
static struct span next_instruction(struct span module, size_t *at)
{
    size_t words = word_at(module, *at) >> 16;
    if (!words || (*at + words) * WORD > module.size)
        return (struct span){0};
    *at += words;
    return (struct span){module.data + (*at - words) * WORD, words * WORD};
}

/* Its result, word 2, points into the same memory as its word 3. */
static bool derives_pointer(enum operation operation)
{
    return (operation >= OP_ACCESS_CHAIN && operation <= OP_PTR_ACCESS_CHAIN) ||
           operation == OP_IN_BOUNDS_PTR_ACCESS_CHAIN || operation == OP_PTR_CAST_TO_GENERIC ||
           operation == OP_GENERIC_CAST_TO_PTR || operation == OP_BITCAST;
}

/* A function's parameters, and for each id that comes from one, that parameter's flag. */
struct parameters {
    bool escapes[PARAMETER_LIMIT];
    unsigned count;
    bool has_body;
    struct map by_id;
};

static void note_derivation(struct parameters *parameters, struct span instruction)
{
    bool *source = NULL;
    parameters->has_body |= operation_of(instruction) == OP_LABEL;
    if (operation_of(instruction) == OP_FUNCTION_PARAMETER && parameters->count < PARAMETER_LIMIT)
        source = &parameters->escapes[parameters->count++];
    else if (derives_pointer(operation_of(instruction)))
        source = map_get_number(&parameters->by_id, word_at(instruction, 3));
    if (source)
        *map_slot_number(&parameters->by_id, word_at(instruction, 2)) = source;
}

/* Any use may lead to a write, but a load, a derivation, or a call of a known reader. A literal
 * that happens to equal an id counts too, which errs on the safe side. */
static void note_escapes(const struct scan *scan, struct parameters *parameters,
                         struct span instruction)
{
    enum operation operation = operation_of(instruction);
    if (operation == OP_LOAD || operation == OP_LINE || operation == OP_FUNCTION_PARAMETER ||
        (operation == OP_EXT_INST && map_get_number(&scan->debug_sets, word_at(instruction, 3))))
        return;
    const uint64_t *callee = operation == OP_FUNCTION_CALL
                                 ? map_get_number(&scan->functions, word_at(instruction, 3))
                                 : NULL;
    for (size_t i = derives_pointer(operation) || callee ? 4 : 1; i * WORD < instruction.size;
         i++) {
        bool *escapes = map_get_number(&parameters->by_id, word_at(instruction, i));
        if (escapes && !(callee && i - 4 < PARAMETER_LIMIT && *callee >> (i - 4) & 1))
            *escapes = true;
    }
}

/* `*at` is after the OpFunction, and moves past its end. Two passes, since a loop's OpPhi
 * names an id before it is made. */
static uint64_t read_function(const struct scan *scan, size_t *at)
{
    struct parameters parameters = {0};
    size_t start = *at;
    struct span instruction;
    while ((instruction = next_instruction(scan->module, at)).size &&
           operation_of(instruction) != OP_FUNCTION_END)
        note_derivation(&parameters, instruction);
    while (start < *at)
        note_escapes(scan, &parameters, next_instruction(scan->module, &start));
    uint64_t bits = 0;
    for (unsigned i = 0; parameters.has_body && i < parameters.count; i++)
        bits |= (uint64_t)!parameters.escapes[i] << i;
    map_clear(&parameters.by_id, NULL);
    return bits;
}

static void add_function(struct scan *scan, uint32_t id, uint64_t bits)
{
    void **known = map_slot_number(&scan->functions, id);
    free(*known);
    *known = memory_copy(&bits, sizeof bits);
    uint64_t *of_kernel = map_get_number(&scan->entry_points, id);
    if (of_kernel)
        *of_kernel = bits;
}

static void add_entry_point(struct scan *scan, struct span instruction)
{
    enum { NAME_OFFSET = 3 * WORD };
    if (instruction.size <= NAME_OFFSET)
        return;
    const char *name = (const char *)instruction.data + NAME_OFFSET;
    void **bits = map_slot(scan->readers, name, strnlen(name, instruction.size - NAME_OFFSET));
    if (!*bits)
        *bits = NEW(uint64_t);
    *(uint64_t *)*bits = 0;
    *map_slot_number(&scan->entry_points, word_at(instruction, 2)) = *bits;
}

void spirv_find_readers(struct span module, struct map *readers)
{
    struct scan scan = {.module = module, .readers = readers};
    struct span instruction;
    for (size_t at = HEADER_WORDS;
         word_at(module, 0) == MAGIC && (instruction = next_instruction(module, &at)).size;) {
        enum operation operation = operation_of(instruction);
        if (operation == OP_FUNCTION)
            add_function(&scan, word_at(instruction, 2), read_function(&scan, &at));
        else if (operation == OP_ENTRY_POINT)
            add_entry_point(&scan, instruction);
        else if (operation == OP_EXT_INST_IMPORT &&
                 memmem(instruction.data, instruction.size, "ebug", strlen("ebug")))
            *map_slot_number(&scan.debug_sets, word_at(instruction, 1)) = &scan;
    }
    map_clear(&scan.entry_points, NULL);
    map_clear(&scan.functions, free);
    map_clear(&scan.debug_sets, NULL);
}
