#include "cli/keeper/keeper.h"

#include <sys/statvfs.h>

#include "cli/keeper/buffer.h"
#include "cli/keeper/flight.h"
#include "cli/launch/background.h"
#include "cli/launch/family.h"
#include "cli/launch/folder.h"
#include "format/clock.h"
#include "format/futex.h"
#include "format/packed_file.h"

#define MILLISECOND 1000000ULL

enum {
    /* In milliseconds. A hook rings when it takes a large chunk, and an errand when it is over. */
    QUIET_PAUSE = 1000,
    BUSY_PAUSE = 20,
    LONGEST_REST = 250,
    COPY_PERIOD = 10 * 1000,
    RETRY_PERIOD = 5 * 1000,
    LOCK_PATIENCE = 3 * 1000,
    /* A rest is so many times as long as the look before it. */
    REST = 10,
    /* In bytes. For each backlog of this size, one more thread packs at the program's priority. */
    BACKLOG_STEP = 8 * SEGMENT_SIZE,
    GRACE_BACKLOG = 512 << 20,
    DISPOSABLE_BACKLOG = 256 << 20,
    SMALL_SEGMENT = 128 << 10,
    FEW_HANDS = 4,
    MOST_HANDS = 64,
};

struct keeper {
    struct keeper_plan plan;
    const char *buffer; /* or NULL */
    char *launch_copy;
    ward_list wards;
    file_names processes; /* of those that were let go */
    struct background background;
    unsigned cores, errands[PACE_AT_ONCE + 1];
    uint64_t next_round, next_copy;
    bool is_finishing;
};

static uint64_t now(void)
{
    return clock_nanoseconds(CLOCK_MONOTONIC) / MILLISECOND;
}

static void find_wards(struct keeper *keeper)
{
    struct recording *family = keeper->plan.family;
    family_find(family);
    ARRAY_EACH(process, family->processes) {
        struct ward *ward = NEW(struct ward);
        *ward = (struct ward){.process = *process,
                              .home = keeper->buffer ? NULL : memory_string((*process)->folder)};
        ARRAY_PUSH(keeper->wards, ward);
    }
    family->processes.count = 0;
}

/* With thousands of processes this is slow, so a rest follows it. */
static void look(struct keeper *keeper)
{
    uint64_t start = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    find_wards(keeper);
    ARRAY_EACH(ward, keeper->wards)
        ward_look(*ward);
    uint64_t rest = (clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start) * REST / MILLISECOND;
    keeper->next_round = now() + (rest < LONGEST_REST ? rest : LONGEST_REST);
    ARRAY_EACH(ward, keeper->wards)
        if (keeper->plan.max_size)
            ward_count_calls(*ward);
}

static void put_off(const struct keeper *keeper, struct segment *segment)
{
    segment->retry_time = keeper->is_finishing ? UINT64_MAX : now() + RETRY_PERIOD;
}

static void settle_plain(const struct keeper *keeper, struct ward *ward, struct segment *segment)
{
    if (keeper->buffer && !buffer_copy_segment(ward, segment)) {
        put_off(keeper, segment);
        return;
    }
    if (keeper->buffer)
        segment_remove(ward->process->folder, segment, SEGMENT_SUFFIX);
    segment->state = SEGMENT_SETTLED;
}

static void end_errand(struct keeper *keeper, struct ward *ward, struct segment *segment)
{
    bool is_packed = errand_end(segment->errand);
    segment->errand = NULL;
    if (!is_packed && keeper->is_finishing)
        settle_plain(keeper, ward, segment);
    else if (!is_packed)
        put_off(keeper, segment);
    if (!is_packed)
        return;
    /* For a reader who has mapped the copy. */
    if (segment->copy_hashes) {
        buffer_copy_segment(ward, segment);
        segment_remove(ward->home, segment, SEGMENT_SUFFIX);
    }
    segment_remove(ward->process->folder, segment, SEGMENT_SUFFIX);
    char *path = segment_path_in(ward->home, segment, PACKED_SUFFIX);
    segment->size = file_size(path);
    segment->state = SEGMENT_SETTLED;
    free(path);
}

/* Counts those that go on. Returns the bytes that are finished and not settled. */
static uint64_t end_errands(struct keeper *keeper)
{
    uint64_t backlog = 0;
    memset(keeper->errands, 0, sizeof keeper->errands);
    ARRAY_EACH(ward, keeper->wards) {
        ARRAY_EACH(segment, (*ward)->segments) {
            if (segment->errand && errand_is_over(segment->errand))
                end_errand(keeper, *ward, segment);
            else if (segment->errand)
                keeper->errands[errand_pace(segment->errand)]++;
            backlog += segment->state == SEGMENT_FINISHED ? segment->size : 0;
        }
    }
    return backlog;
}

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* A burst that the disk can well hold is packed only on cores that the program leaves idle. */
static uint64_t grace_backlog(const struct keeper *keeper)
{
    enum { SHARE_OF_FREE = 32 };
    struct statvfs disk;
    return keeper->plan.max_size || statvfs(keeper->plan.family->path, &disk) != 0
               ? 0
               : clamp(disk.f_bavail * disk.f_frsize / SHARE_OF_FREE, 0, GRACE_BACKLOG);
}

/* How many threads may pack at the program's own priority. There may be more than cores: that is
 * how they get the share of a busy machine at which the backlog stops growing. What they are
 * packing cannot be dropped, so a small flight recorder has few, and has them early. */
static unsigned count_hands(const struct keeper *keeper, uint64_t backlog)
{
    uint64_t share = keeper->plan.max_size ? keeper->plan.max_size / 8 : UINT64_MAX;
    backlog -= backlog ? clamp(grace_backlog(keeper), 0, backlog) : 0;
    return clamp(backlog / clamp(share, SEGMENT_SIZE / 2, BACKLOG_STEP),
                 keeper->is_finishing ? keeper->cores : 0,
                 clamp(share / SEGMENT_SIZE, FEW_HANDS, MOST_HANDS));
}

/* False if the segment must wait for its turn. */
static bool choose_pace(const struct keeper *keeper, const struct segment *segment, unsigned hands,
                        enum errand_pace *pace)
{
    *pace = !keeper->plan.packs || segment->size <= SMALL_SEGMENT ? PACE_AT_ONCE
            : hands                                               ? PACE_NORMAL
                                                                  : PACE_IDLE;
    return *pace == PACE_AT_ONCE || keeper->errands[*pace] < (hands ? hands : 1);
}

static void start_errand(struct keeper *keeper, struct ward *ward, struct segment *segment,
                         enum errand_pace pace)
{
    char *from = segment_path_in(ward->process->folder, segment, SEGMENT_SUFFIX),
         *to = segment_path_in(ward->home, segment, PACKED_SUFFIX);
    segment->errand = errand_start(from, to, pace, &keeper->plan.page->spare_wishes);
    if (pace == PACE_AT_ONCE)
        end_errand(keeper, ward, segment);
    else
        keeper->errands[pace]++;
    free(from);
    free(to);
}

static void start_errands(struct keeper *keeper, unsigned hands)
{
    enum errand_pace pace;
    uint64_t time = now();
    ARRAY_EACH(ward, keeper->wards) {
        ARRAY_EACH(segment, (*ward)->segments) {
            if (segment->state != SEGMENT_FINISHED || segment->errand ||
                segment->retry_time > time || !choose_pace(keeper, segment, hands, &pace))
                continue;
            if (keeper->buffer && !buffer_copy_table(*ward, keeper->plan.folder))
                put_off(keeper, segment);
            else if (keeper->plan.packs)
                start_errand(keeper, *ward, segment, pace);
            else
                settle_plain(keeper, *ward, segment);
        }
    }
}

/* So that other hosts see the latest calls of a program that hangs, and a kill loses little. */
static bool copy_ward(const struct keeper *keeper, struct ward *ward)
{
    if (!buffer_copy_table(ward, keeper->plan.folder))
        return false;
    ARRAY_EACH(segment, ward->segments)
        if (segment->state != SEGMENT_SETTLED)
            buffer_copy_segment(ward, segment);
    return buffer_copy_table(ward, keeper->plan.folder) && buffer_copy_control(ward);
}

static void copy_pages(struct keeper *keeper)
{
    ARRAY_EACH(ward, keeper->wards)
        if (!(*ward)->is_home)
            copy_ward(keeper, *ward);
    buffer_copy_launch(keeper->plan.page, keeper->launch_copy, keeper->buffer);
    keeper->next_copy = now() + COPY_PERIOD;
}

static void remove_process(const struct keeper *keeper, const struct ward *ward)
{
    struct error ignored;
    __atomic_fetch_add(&keeper->plan.page->dropped_calls, ward->process->control.dropped_calls,
                       __ATOMIC_RELAXED);
    if (keeper->buffer && ward->home)
        file_remove_tree(ward->home, &ignored);
    file_remove_tree(ward->process->folder, &ignored);
    /* Its pid will be used again. */
    const char *name = basename(ward->process->folder);
    map_remove(&keeper->plan.family->known_names, name, strlen(name));
}

static void pack_table(const struct keeper *keeper, struct ward *ward)
{
    if (!keeper->plan.packs || keeper->plan.is_disposable)
        return;
    char *path = memory_format("%s/" TABLE_FILE, ward->home),
         *draft = memory_format("%s" PACKED_SUFFIX DRAFT_SUFFIX, path);
    ward->table_size = packed_file_replace(path, draft);
    free(path);
    free(draft);
}

/* A schema's name tells its text, so launchers that do this at once make the same file. */
static void pack_schemas(const struct keeper *keeper)
{
    file_names names = file_list(keeper->plan.family->path, SCHEMA_SUFFIX);
    char *draft = memory_format("%s" DRAFT_SUFFIX, keeper->launch_copy);
    ARRAY_EACH(name, names) {
        char *path = memory_format("%s/%s", keeper->plan.folder, *name);
        if (folder_names_schema(*name))
            packed_file_replace(path, draft);
        free(path);
    }
    free(draft);
    file_names_free(&names);
}

/* False if it needs no more care. Only a flight recorder needs to know of settled segments. */
static bool tidy_ward(struct keeper *keeper, struct ward *ward)
{
    if (flight_has_dropped_all(ward)) {
        remove_process(keeper, ward);
        return false;
    }
    if (ward_is_settled(ward) && !ward->is_home && (!keeper->buffer || copy_ward(keeper, ward))) {
        ward->is_home = true;
        pack_table(keeper, ward);
    }
    if (keeper->plan.max_size)
        return true;
    for (size_t i = ward->segments.count; i-- > 0;)
        if (ward->segments.items[i].state == SEGMENT_SETTLED)
            ward_forget(ward, &ward->segments.items[i]);
    if (ward->is_home)
        ARRAY_PUSH(keeper->processes, memory_string(basename(ward->home)));
    return !ward->is_home;
}

static void tidy_wards(struct keeper *keeper)
{
    size_t kept = 0;
    ARRAY_EACH(ward, keeper->wards) {
        if (tidy_ward(keeper, *ward))
            keeper->wards.items[kept++] = *ward;
        else
            ward_free(*ward);
    }
    keeper->wards.count = kept;
}

static void trim(struct keeper *keeper)
{
    /* Launch page, schemas and stored lines, roughly. */
    enum { SHARED_FILES = 256 << 10 };
    if (keeper->plan.max_size)
        flight_trim(&keeper->wards, keeper->plan.max_size - SHARED_FILES);
}

/* Whether an errand goes on. */
static bool run_errands(struct keeper *keeper)
{
    uint64_t backlog = end_errands(keeper);
    uint64_t allowed =
        keeper->plan.is_disposable && !keeper->plan.max_size ? DISPOSABLE_BACKLOG : 0;
    if (backlog >= allowed)
        start_errands(keeper, count_hands(keeper, backlog - allowed));
    return keeper->errands[PACE_IDLE] || keeper->errands[PACE_NORMAL];
}

/* Returns how long to sleep if nobody rings. */
static long make_round(struct keeper *keeper)
{
    look(keeper);
    bool is_busy = run_errands(keeper);
    trim(keeper);
    tidy_wards(keeper);
    if (keeper->buffer && now() >= keeper->next_copy)
        copy_pages(keeper);
    return is_busy ? BUSY_PAUSE : QUIET_PAUSE;
}

static void *keep(void *context)
{
    struct keeper *keeper = context;
    for (long pause = QUIET_PAUSE; background_wait(&keeper->background, pause);)
        if ((pause = (long)(keeper->next_round - now())) <= 0)
            pause = make_round(keeper);
    return NULL;
}

struct keeper *keeper_start(struct keeper_plan plan)
{
    struct keeper *keeper = NEW(struct keeper);
    keeper->plan = plan;
    keeper->cores = clamp(threads_cores(), 1, MOST_HANDS);
    keeper->buffer = strcmp(plan.family->path, plan.folder) != 0 ? plan.family->path : NULL;
    keeper->launch_copy = memory_format("%s/%s", plan.folder, plan.family->launches.items[0]->name);
    if (keeper->buffer)
        buffer_copy_launch(plan.page, keeper->launch_copy, keeper->buffer);
    if (plan.packs || plan.max_size || keeper->buffer)
        background_start(&keeper->background, &plan.page->spare_wishes, keep, keeper);
    return keeper;
}

void keeper_stop(struct keeper *keeper)
{
    if (!keeper)
        return;
    background_stop(&keeper->background);
    ARRAY_EACH(ward, keeper->wards) {
        ARRAY_EACH(segment, (*ward)->segments) {
            segment->retry_time = 0;
            if (segment->errand && errand_pace(segment->errand) == PACE_IDLE &&
                !errand_is_over(segment->errand)) {
                errand_abandon(segment->errand);
                segment->errand = NULL;
            }
        }
    }
}

void keeper_await_locks(struct keeper *keeper)
{
    find_wards(keeper);
    uint64_t deadline = (now() + LOCK_PATIENCE) * MILLISECOND;
    ARRAY_EACH(ward, keeper->wards)
        if (!(*ward)->has_ended)
            family_await_lock((*ward)->process, deadline);
}

bool keeper_finish(struct keeper *keeper)
{
    enum { PAUSE = 2 };
    uint32_t *bell = &keeper->plan.page->spare_wishes;
    keeper->is_finishing = true;
    look(keeper);
    while (run_errands(keeper))
        futex_wait(bell, __atomic_load_n(bell, __ATOMIC_RELAXED), PAUSE);
    trim(keeper);
    tidy_wards(keeper);
    bool is_all_home = true;
    ARRAY_EACH(ward, keeper->wards) {
        if (keeper->buffer && !(*ward)->is_home)
            copy_ward(keeper, *ward);
        if ((*ward)->home)
            ARRAY_PUSH(keeper->processes, memory_string(basename((*ward)->home)));
        is_all_home &= (*ward)->is_home;
    }
    if (keeper->plan.packs)
        pack_schemas(keeper);
    if (keeper->buffer)
        is_all_home &= buffer_copy_launch(keeper->plan.page, keeper->launch_copy,
                                          is_all_home ? NULL : keeper->buffer);
    return is_all_home;
}

const file_names *keeper_processes(const struct keeper *keeper)
{
    return &keeper->processes;
}

void keeper_free(struct keeper *keeper)
{
    if (!keeper)
        return;
    keeper_stop(keeper);
    ARRAY_EACH(ward, keeper->wards)
        ward_free(*ward);
    ARRAY_FREE(keeper->wards);
    file_names_free(&keeper->processes);
    recording_close(keeper->plan.family);
    free(keeper->launch_copy);
    free(keeper);
}
