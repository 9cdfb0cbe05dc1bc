#include "cli/keeper/errand.h"

#include <fcntl.h>
#include <sched.h>

#include "base/file.h"
#include "cli/launch/background.h"
#include "format/futex.h"
#include "format/pack.h"

enum { ERRAND_RUNNING, ERRAND_PACKED, ERRAND_FAILED, ERRAND_ABANDONED };

/* Once it is abandoned, its thread frees it. */
struct errand {
    int from, to;
    char *draft, *path; /* the starter's alone */
    enum errand_pace pace;
    uint32_t state, *bell;
};

/* Acquire and release: whichever side comes second frees the errand. */
static uint32_t change_state(struct errand *errand, uint32_t state)
{
    return __atomic_exchange_n(&errand->state, state, __ATOMIC_ACQ_REL);
}

static uint32_t pack(const struct errand *errand)
{
    bool is_packed = errand->to >= 0 && segment_pack(errand->from, errand->to);
    close(errand->from);
    /* A network file system may tell only now that it is full. */
    return close(errand->to) == 0 && is_packed ? ERRAND_PACKED : ERRAND_FAILED;
}

static void *pack_in_background(void *context)
{
    struct errand *errand = context;
    uint32_t *bell = errand->bell;
    if (errand->pace == PACE_IDLE)
        pthread_setschedparam(pthread_self(), SCHED_IDLE, &(struct sched_param){0});
    if (change_state(errand, pack(errand)) == ERRAND_ABANDONED)
        free(errand);
    futex_wake(bell);
    return NULL;
}

struct errand *errand_start(const char *from, const char *to, enum errand_pace pace, uint32_t *bell)
{
    size_t size;
    struct errand *errand = NEW(struct errand);
    *errand = (struct errand){.from = file_open(from, &size),
                              .draft = memory_format("%s" DRAFT_SUFFIX, to),
                              .path = memory_string(to),
                              .pace = pace,
                              .bell = bell};
    errand->to = errand->from < 0 ? -1 : file_create(errand->draft);
    pthread_t thread;
    if (pace != PACE_AT_ONCE && threads_start(&thread, pack_in_background, errand)) {
        pthread_detach(thread);
    } else {
        errand->pace = PACE_AT_ONCE;
        errand->state = pack(errand);
    }
    return errand;
}

enum errand_pace errand_pace(const struct errand *errand)
{
    return errand->pace;
}

bool errand_is_over(const struct errand *errand)
{
    /* Acquire, paired with the release in change_state. */
    return __atomic_load_n(&errand->state, __ATOMIC_ACQUIRE) != ERRAND_RUNNING;
}

bool errand_end(struct errand *errand)
{
    bool is_there = file_publish(errand->draft, errand->path, errand->state == ERRAND_PACKED);
    free(errand->draft);
    free(errand->path);
    free(errand);
    return is_there;
}

void errand_abandon(struct errand *errand)
{
    if (!errand)
        return;
    unlink(errand->draft);
    free(errand->draft);
    free(errand->path);
    if (change_state(errand, ERRAND_ABANDONED) != ERRAND_RUNNING)
        free(errand);
}
