#include "rules/call_index.h"

void call_index_add(call_index *calls, const struct call *call)
{
    ARRAY_PUSH(*calls, (struct indexed_call){call->function, call->begin, call->sequence,
                                             call->thread->tid});
}

void call_index_describe(struct text *out, const call_index *calls, const struct function *function,
                         int64_t time)
{
    const int64_t million = 1000000;
    const struct indexed_call *found = NULL;
    size_t matches = 0;
    ARRAY_EACH(call, *calls) {
        if (call->time == time && call->function == function) {
            found = call;
            matches++;
        }
    }
    if (matches == 1)
        text_format(out, "in call %lu of thread %d, ", found->sequence, found->tid);
    text_format(out, "at %ld.%06ld s", time / 1000 / million, time / 1000 % million);
}
