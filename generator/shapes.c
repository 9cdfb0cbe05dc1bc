/* Emits a `struct shape` (recorder/capture.h) for each type that has pointers to follow. */
#include "generator.h"

/* Where a member lies in the element, and under which tag of a union it is valid. */
struct place {
    uint32_t offset;
    uint32_t siblings_offset;
    const struct member *tag;
    uint32_t tag_offset;
    uint64_t tag_value;
};

static size_t type_number(const struct emitter *emitter, const struct type *type)
{
    size_t number = 0;
    while (emitter->version->schema->types.items[number] != type)
        number++;
    return number;
}

void emit_shape_address(const struct emitter *emitter, const struct type *type)
{
    if (type_has_links(type))
        EMIT(emitter, "&shape_%zu_%zu", emitter->version->index, type_number(emitter, type));
    else
        EMIT(emitter, "&(const struct shape){.size = %u}", type->size ? type->size : 1);
}

static void emit_link(const struct emitter *emitter, const struct member *member,
                      struct place place)
{
    const struct type *target = member->type->target;
    const char *kind = member->chain                     ? "CHAIN"
                       : target->kind == TYPE_CHAR       ? "STRING"
                       : target->kind == TYPE_PROPERTIES ? "PROPERTIES"
                                                         : "ARRAY";
    unsigned fixed_count = member->fixed_count ? member->fixed_count : target->kind != TYPE_CHAR;
    EMIT(emitter, "    {.kind = LINK_%s, .offset = %u, .fixed_count = %u, .target = ", kind,
         place.offset, fixed_count);
    emit_shape_address(emitter, target);
    if (member->count)
        EMIT(emitter, ", .count = {%u, %u}", place.siblings_offset + member->count->offset,
             member->count->type->size);
    if (place.tag)
        EMIT(emitter, ", .tag = {%u, %u}, .tag_value = %luU", place.tag_offset,
             place.tag->type->size, place.tag_value);
    if (member->chain)
        EMIT(emitter, ", .chain = chain_%zu_%zu", emitter->version->index,
             type_number(emitter, member->chain));
    EMIT(emitter, "},\n");
}

/* Counts the links inside a member, and emits them unless `emitter` is NULL. */
static unsigned links_of(const struct emitter *emitter, const struct member *member,
                         struct place place)
{
    if (member_has_target(member) && !member->is_attached) {
        if (emitter)
            emit_link(emitter, member, place);
        return 1;
    }
    unsigned count = 0;
    ARRAY_EACH(field, member->type->fields) {
        struct place inner = place;
        inner.offset += field->offset;
        inner.siblings_offset = place.offset;
        if (member->type->kind == TYPE_UNION) {
            if (!member->select || !field->when)
                continue;
            inner.tag = member->select;
            inner.tag_offset = place.siblings_offset + member->select->offset;
            inner.tag_value = field->when->number;
        }
        count += links_of(emitter, field, inner);
    }
    return count;
}

bool type_has_links(const struct type *type)
{
    return links_of(NULL, &(struct member){.type = type}, (struct place){0}) > 0;
}

/* The first link of a chain that uses this enum, or NULL. All of them lie at one offset. */
static const struct member *chain_link(const struct schema *schema, const struct type *chain)
{
    ARRAY_EACH(type, schema->types)
        ARRAY_EACH(field, (*type)->fields)
            if (field->chain == chain)
                return field;
    return NULL;
}

static void emit_chain(const struct emitter *emitter, const struct type *chain,
                       const struct member *link)
{
    size_t version = emitter->version->index, number = type_number(emitter, chain);
    EMIT(emitter, "static const struct chained chain_%zu_%zu[%zu];\n", version, number,
         chain->constants.count + 2);
    EMIT(emitter, "static const struct link other_%zu_%zu[] = {\n", version, number);
    emit_link(emitter, link, (struct place){.offset = link->offset});
    EMIT(emitter, "};\nstatic const struct chained chain_%zu_%zu[] = {\n", version, number);
    ARRAY_EACH(constant, chain->constants) {
        if (!constant->selects)
            continue;
        EMIT(emitter, "    {%luU, ", constant->number);
        emit_shape_address(emitter, constant->selects);
        EMIT(emitter, "},\n");
    }
    EMIT(emitter, "    {0, &(const struct shape){%u, 1, other_%zu_%zu}},\n};\n",
         link->offset + link->type->size, version, number);
}

static void emit_shape(const struct emitter *emitter, const struct type *type)
{
    size_t version = emitter->version->index, number = type_number(emitter, type);
    EMIT(emitter, "static const struct link links_%zu_%zu[] = { /* %s */\n", version, number,
         type->name);
    unsigned count = links_of(emitter, &(struct member){.type = type}, (struct place){0});
    EMIT(emitter, "};\nstatic const struct shape shape_%zu_%zu = {%u, %u, links_%zu_%zu};\n",
         version, number, type->size, count, version, number);
}

void emit_shapes(const struct emitter *emitter)
{
    const struct schema *schema = emitter->version->schema;
    ARRAY_EACH(type, schema->types)
        if (type_has_links(*type))
            EMIT(emitter, "__attribute__((unused)) static const struct shape shape_%zu_%zu;\n",
                 emitter->version->index, type_number(emitter, *type));
    ARRAY_EACH(type, schema->types)
        if (chain_link(schema, *type))
            emit_chain(emitter, *type, chain_link(schema, *type));
    ARRAY_EACH(type, schema->types)
        if (type_has_links(*type))
            emit_shape(emitter, *type);
}
