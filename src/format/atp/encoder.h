/* Turns a call's text into the bytes of its entry and exit, by the types of its function. */
#ifndef FORMAT_ATP_ENCODER_H
#define FORMAT_ATP_ENCODER_H

#include "format/atp/dialect.h"
#include "format/atp/handles.h"

/* All zero is a new one. */
struct encoder {
    byte_array entry, exit; /* of the last call or note */
    uint32_t status;
    struct slice unknown_name; /* the first constant that no description has; it is read as 0 */
    struct handles handles;
    byte_array target;
};

bool encoder_call(struct encoder *encoder, const struct dialect *dialect,
                  const struct function *function, struct call_line *call, struct error *error);

/* For each parameter, a string if it is one, else a number. */
struct field {
    uint64_t number;
    const char *string;
};

/* An entry from values that are no text. */
void encoder_fields(struct encoder *encoder, const struct function *function,
                    const struct field *fields);
void encoder_free(struct encoder *encoder);

#endif
