/* What the steps that make a schema share. Private to this folder. */
#ifndef SCHEMA_BUILDER_H
#define SCHEMA_BUILDER_H

#include "schema/schema.h"

struct builder {
    struct schema *schema;
    struct map declarations; /* a type's name to its statement */
    struct error *error;
};

/* types.c */
void builder_add_builtins(struct builder *builder);
/* The type that this text spells, made on first use; NULL with an error at `user`. */
struct type *builder_type(struct builder *builder, const char *spelling,
                          const struct statement *user);
/* Adds or amends the constant of a `value` line. */
bool builder_value(struct builder *builder, struct type *type, struct statement *line);

/* shapes.c */
/* Applies the words of a line, from `first` on, to one of `siblings` or to a result. */
bool builder_shape(struct builder *builder, struct member *member, const member_list *siblings,
                   struct statement *line, size_t first);
bool builder_amend(struct builder *builder, struct statement *amend);

#endif
