// A user's own XPTI subscriber: it says how many Unified Runtime calls and SYCL tasks it saw.
#include <xpti/xpti_trace_framework.h>

#include <atomic>
#include <cstdio>
#include <cstring>

static std::atomic<int> calls, tasks;

static void count(uint16_t type, xpti::trace_event_data_t *, xpti::trace_event_data_t *, uint64_t,
                  const void *)
{
    ++(type == xpti::trace_task_begin ? tasks : calls);
}

XPTI_CALLBACK_API void xptiTraceInit(unsigned, unsigned, const char *, const char *stream)
{
    if (std::strcmp(stream, "ur.call") == 0)
        xptiRegisterCallback(xptiRegisterStream(stream), xpti::trace_function_with_args_begin,
                             count);
    else if (std::strcmp(stream, "sycl") == 0)
        xptiRegisterCallback(xptiRegisterStream(stream), xpti::trace_task_begin, count);
}

XPTI_CALLBACK_API void xptiTraceFinish(const char *stream)
{
    if (std::strcmp(stream, "ur.call") == 0)
        std::printf("%d calls, %d tasks\n", calls.load(), tasks.load());
}
