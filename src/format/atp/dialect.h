/* One API as an .atp file spells it: our description, and the functions that only the file names.
 * Those get their parameters from how their calls look. A dialect owns all that it points to. */
#ifndef FORMAT_ATP_DIALECT_H
#define FORMAT_ATP_DIALECT_H

#include "format/atp/lines.h"
#include "format/atp/writer.h"
#include "schema/schema.h"

/* No failure: the program's callback ended an iteration. */
#define HSA_EARLY_STOP "HSA_STATUS_INFO_BREAK"

struct dialect {
    char *text;
    struct script script;
    struct schema *schema;
    uint32_t first_kind, described_functions;
    struct map functions, constants; /* by name */
    struct map guesses, statuses;    /* what the description lacks */
};

/* `place` gives it its record kinds. Free it either way. */
bool dialect_open(struct dialect *dialect, const char *api, unsigned place, struct error *error);
void dialect_free(struct dialect *dialect);
/* For each call of a function that it lacks. NULL, or why that cannot be taken in. */
const char *dialect_learn(struct dialect *dialect, const struct call_line *call);
/* Once it has seen all calls: declares what it has learned, and stores the description. */
bool dialect_settle(struct dialect *dialect, struct writer *writer, struct error *error);

/* NULL if there is none. */
const struct function *dialect_function(const struct dialect *dialect, struct slice name);
/* Takes "name=" off an argument. The name is empty if it had none. */
struct slice dialect_take_name(struct slice *argument);

static inline bool dialect_has_guessed(const struct dialect *dialect,
                                       const struct function *function)
{
    return function->index >= dialect->described_functions;
}

static inline uint32_t dialect_kind(const struct dialect *dialect, const struct function *function)
{
    return dialect->first_kind + 2 * function->index;
}

#endif
