/* Of a kernel's argument a trace has only the low 32 bits. This says which object they are of. */
#ifndef FORMAT_ATP_HANDLES_H
#define FORMAT_ATP_HANDLES_H

#include "base/map.h"
#include "format/atp/lines.h"
#include "schema/schema.h"

/* All zero is an empty one. */
struct handles {
    struct map by_low_half;
    int32_t tid; /* of the calls that it is being shown */
};

/* It is shown all calls twice: first to survey them, and then each as it is converted. */
void handles_survey(struct handles *handles, const struct function *function,
                    const struct call_line *call);
void handles_follow(struct handles *handles, const struct function *function,
                    const struct call_line *call);
/* Whether any call returned it. */
bool handles_know(const struct handles *handles, uint64_t handle);
/* 0 unless just one object has these bits, and it may be alive now. */
uint64_t handles_complete(const struct handles *handles, uint32_t low);
void handles_free(struct handles *handles);

#endif
