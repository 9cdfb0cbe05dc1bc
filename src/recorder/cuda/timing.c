/* When device times are taken: from the first context on, until the program exits or wants CUPTI
 * for itself. CUPTI serves one tool at a time, and the program comes first. */
#include <errno.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "recorder/cuda/activity.h"
#include "recorder/cuda/hook.h"

enum { FLUSH_MICROSECONDS = 50 * 1000, PATIENCE_SECONDS = 2, CALLBACK_ID_LIMIT = 2048 };

static const uint32_t kinds[] = {CUPTI_KERNEL, CUPTI_COPY, CUPTI_FILL, CUPTI_PEER_COPY};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static enum { WAITING, RUNNING, OVER } state;
static uint32_t owner; /* the identity of the process that runs it */
static bool is_wanted; /* by the program */
static void *subscriber;

/* In a forked child the lock may be held for good, and CUPTI is not usable. And whoever starts
 * CUPTI needs the dynamic loader's lock, which this thread has if it is in a library's constructor.
 */
static bool take_lock(void)
{
    uint32_t known = __atomic_load_n(&owner, __ATOMIC_RELAXED);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    return (!known || known == process->identity) && pthread_mutex_timedlock(&lock, &deadline) == 0;
}

static void flush(void)
{
    if (!take_lock())
        return;
    if (state == RUNNING) {
        cupti.ActivityFlushAll(0);
        activity_read_ahead();
    }
    pthread_mutex_unlock(&lock);
}

void cuda_flush_times(void)
{
    int saved = errno;
    flush();
    errno = saved;
}

/* CUPTI's own periodic flush hands over only buffers that are full. */
static void *keep_flushing(void *unused)
{
    record_is_inside = true;
    pthread_setname_np(pthread_self(), "xputrace");
    while (__atomic_load_n(&state, __ATOMIC_RELAXED) != OVER) {
        usleep(FLUSH_MICROSECONDS);
        flush();
    }
    return unused;
}

/* It takes none of the program's signals. */
static void start_flushing(void)
{
    sigset_t all, old;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    if (pthread_create(&thread, NULL, keep_flushing, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static void release_cupti(void)
{
    cupti.ActivityFlushAll(0);
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++)
        cupti.ActivityDisable(kinds[i]);
    cupti.ActivityFlushAll(CUPTI_FLUSH_FORCED);
    cupti.Unsubscribe(subscriber);
}

static void stop_at_exit(void)
{
    if (!take_lock())
        return;
    bool was_inside = record_is_inside;
    record_is_inside = true;
    if (state == RUNNING)
        cupti.ActivityFlushAll(CUPTI_FLUSH_FORCED);
    state = OVER;
    record_is_inside = was_inside;
    pthread_mutex_unlock(&lock);
}

/* Why it cannot start, or NULL. */
static const char *start(void)
{
    if (!cupti_open())
        return "no CUDA device times: libcupti was not found; set CUDA_HOME, or put its folder on "
               "LD_LIBRARY_PATH";
    int status = activity_prepare() ? cupti.Subscribe(&subscriber, activity_see_call, NULL) : -1;
    if (status)
        return status == CUPTI_IS_TAKEN ? "no CUDA device times: another tool has CUPTI"
                                        : "no CUDA device times: CUPTI does not start here";
    const char *name;
    for (uint32_t id = 1; id < CALLBACK_ID_LIMIT; id++)
        if (!cupti.GetCallbackName(CUPTI_DRIVER_DOMAIN, id, &name) && name &&
            activity_wants(id, name))
            cupti.EnableCallback(true, subscriber, CUPTI_DRIVER_DOMAIN, id);
    status = cupti.ActivityRegisterCallbacks(activity_give_buffer, activity_take_buffer);
    for (size_t i = 0; !status && i < sizeof kinds / sizeof kinds[0]; i++)
        status = cupti.ActivityEnable(kinds[i]);
    if (status) {
        release_cupti();
        return "no CUDA device times: CUPTI refuses to measure on this device";
    }
    /* After the driver's and CUPTI's own handlers were registered, so that it runs before them. */
    atexit(stop_at_exit);
    start_flushing();
    return NULL;
}

/* With the lock. */
static void hand_over(void)
{
    if (state == RUNNING)
        release_cupti();
    if (state != OVER)
        table_notice("the program took CUPTI over for its own profiler, so its CUDA work has no "
                     "device times from then on");
    state = OVER;
}

void cuda_start_timing(void)
{
    if (!settings.takes_device_times || !take_lock())
        return;
    if (state == WAITING) {
        int saved = errno;
        __atomic_store_n(&owner, process->identity, __ATOMIC_RELAXED);
        const char *obstacle = start();
        state = obstacle ? OVER : RUNNING;
        if (obstacle)
            table_notice(obstacle);
        if (__atomic_load_n(&is_wanted, __ATOMIC_RELAXED))
            hand_over();
        errno = saved;
    }
    pthread_mutex_unlock(&lock);
}

void *cupti_bind(const struct gate_library *library, const struct gate_function *function)
{
    (void)library;
    bool only_asks = fnmatch("cupti@(Get|Device|Supported|ComputeCapability)*", function->name,
                             FNM_EXTMATCH) == 0;
    if (only_asks || !settings.takes_device_times)
        return function->real;
    __atomic_store_n(&is_wanted, true, __ATOMIC_RELAXED);
    if (take_lock()) {
        hand_over();
        pthread_mutex_unlock(&lock);
    }
    return function->real;
}
