/* Finds a call's thread and number again from its function and time, which is all that a finding
 * keeps of it. */
#ifndef RULES_CALL_INDEX_H
#define RULES_CALL_INDEX_H

#include "model/action.h"
#include "text/text.h"

struct indexed_call {
    const struct function *function;
    int64_t time;
    uint64_t sequence;
    int32_t tid;
};

typedef ARRAY(struct indexed_call) call_index;

void call_index_add(call_index *calls, const struct call *call);
/* Gives the time as the log does, and the call too unless several fit. */
void call_index_describe(struct text *out, const call_index *calls, const struct function *function,
                         int64_t time);

#endif
