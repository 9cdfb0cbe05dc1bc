/* Arguments and results as JSON. */
#ifndef VIEWS_JSON_VALUES_H
#define VIEWS_JSON_VALUES_H

#include "format/value.h"
#include "text/text.h"
#include "views/memo.h"

void json_constant(struct text *out, const struct type *type, uint64_t number);
void json_scalar(struct text *out, const struct value *value);
/* An object with a key for each parameter. False if some value was cut short. `keys` gets phrases,
 * which the caller frees. */
bool json_arguments(struct text *out, struct number_map *keys, const struct call *call);

#endif
