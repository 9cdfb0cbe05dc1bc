#include "format/process.h"

#include <limits.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "format/clock.h"
#include "format/recording.h"

bool process_has_left(const struct process *process)
{
    return process->control.state == PROCESS_LEFT_MAIN ||
           process->control.state == PROCESS_CALLED_EXIT;
}

/* If so, the launch page tells how it ended. */
static bool was_reaped(const struct process *process)
{
    const struct launch_page *launch = &process->launch->page;
    return launch->state == LAUNCH_ENDED && launch->pid == process->control.pid;
}

static bool read_control(struct process *process)
{
    char *path = memory_format("%s/" CONTROL_FILE, process->folder);
    struct control_page *page = &process->control;
    bool whole = recording_read_page(path, CONTROL_MAGIC, page, sizeof *page, &process->is_running);
    free(path);
    page->launch[sizeof page->launch - 1] = page->command[sizeof page->command - 1] = '\0';
    if (whole && !process->launch && file_has_suffix(page->launch, LAUNCH_SUFFIX))
        process->launch = map_get_string(&process->recording->known_names, page->launch);
    process->is_running |= page->runs_elsewhere && process->launch && process->launch->is_running;
    /* Whoever holds its memory, and so its lock. A pid alone may be another namespace's. */
    if (whole && process->launch && was_reaped(process) && process_has_left(process))
        process->is_running = false;
    return whole;
}

/* From the launcher's two clock pairs that lie furthest apart. */
static uint64_t tick_length(const struct launch_page *launch)
{
    const struct clock_pair *last =
        launch->state == LAUNCH_ENDED ? &launch->end : &launch->calibrated;
    uint64_t ticks = last->ticks - launch->start.ticks;
    __uint128_t nanoseconds = last->nanoseconds - launch->start.nanoseconds;
    return ticks ? (uint64_t)((nanoseconds << 32) / ticks) : 0;
}

struct process *process_open(struct recording *recording, const char *name, bool *is_foreign)
{
    struct process *process = NEW(struct process);
    process->recording = recording;
    process->folder = memory_format("%s/%s", recording->path, name);
    process->table.path = memory_format("%s/" TABLE_FILE, process->folder);
    bool is_whole = read_control(process);
    if (is_foreign)
        *is_foreign = is_whole && !process->launch;
    if (!is_whole || !process->launch) {
        process_free(process);
        return NULL;
    }
    process->start_time = (int64_t)(process->control.start_realtime - recording->origin);
    process->nanoseconds_per_tick = tick_length(&process->launch->page);
    return process;
}

void process_refresh(struct process *process)
{
    uint64_t dropped = process->control.dropped_calls;
    /* A flight recorder goes on dropping what a process has left, and at last its whole folder. */
    bool may_shrink = process->launch->page.drops_start && process->launch->is_running;
    if ((process->is_running || may_shrink) && !read_control(process) && may_shrink)
        process->control.dropped_segment = UINT32_MAX;
    /* The calls that were skipped are the first to be deleted, and must not count twice. */
    uint64_t deleted = process->control.dropped_calls - dropped;
    process->calls_skipped -= deleted < process->calls_skipped ? deleted : process->calls_skipped;
}

void process_note_damage(struct process *process, const char *cause)
{
    process_refresh(process);
    if (process->control.dropped_segment == UINT32_MAX && process->launch->is_running)
        return;
    if (!process->is_damaged)
        recording_note_damage(process->recording, "process %d: %s", process->control.pid, cause);
    process->is_damaged = true;
}

void process_add_folded(struct process *process, const struct record_count *count)
{
    struct folded more = {.function = process_function(process, count->kind),
                          .status = count->status,
                          .count = __atomic_load_n(&count->count, __ATOMIC_RELAXED)};
    if (!more.function || more.function->is_note || !more.count)
        return;
    process->calls += more.count;
    ARRAY_EACH(folded, process->folded) {
        if (folded->function == more.function && folded->status == more.status) {
            folded->count += more.count;
            return;
        }
    }
    ARRAY_PUSH(process->folded, more);
}

static void learn_schema(struct process *process, uint32_t number)
{
    struct table_schema entry;
    if (!table_read(&process->table, number, TABLE_SCHEMA, &entry, sizeof entry))
        return;
    const char *file = table_text(&process->table, entry.file, TABLE_BYTES, 0);
    const char *version = table_text(&process->table, entry.version, TABLE_BYTES, 0);
    if (!file || !version || strchr(file, '/') ||
        process->schemas.count == RECORD_KINDS / RECORD_KINDS_PER_SCHEMA) {
        process_note_damage(process, "its table names a schema that cannot be");
        return;
    }
    struct error error;
    char *path = memory_format("%s/%s", process->recording->path, file);
    struct schema *schema = catalog_load(&process->recording->catalog, path, version, &error);
    free(path);
    if (!schema) {
        process_note_damage(process, error.message);
        return;
    }
    struct process_schema *own = NEW(struct process_schema);
    own->first_kind = entry.first_kind;
    own->schema = schema;
    ARRAY_EACH(function, schema->functions)
        if ((*function)->declaration && (*function)->index < COUNT_OF(own->functions))
            own->functions[(*function)->index] = *function;
    ARRAY_PUSH(process->schemas, own);
}

static void learn_function(struct process *process, uint32_t number)
{
    struct table_function entry;
    if (!table_read(&process->table, number, TABLE_FUNCTION, &entry, sizeof entry))
        return;
    const char *name = table_text(&process->table, number, TABLE_FUNCTION, sizeof entry);
    uint32_t index = (entry.kind - entry.first_kind) / 2;
    ARRAY_EACH(own, process->schemas)
        if ((*own)->first_kind == entry.first_kind && index < COUNT_OF((*own)->functions))
            (*own)->functions[index] =
                catalog_undescribed(&process->recording->catalog, (*own)->schema, name);
}

static void learn(struct process *process, bool wants_functions)
{
    struct table *table = &process->table;
    /* A kill can cut the last entry, which no record names yet. */
    if (!table_refresh(table) && process_ending(process) <= ENDING_CALLED_EXIT &&
        !process->is_running)
        process_note_damage(process, "its table is cut short");
    while (process->entries_learned < table->entries.count) {
        enum table_kind kind = table->entries.items[process->entries_learned].kind;
        uint32_t number = ++process->entries_learned;
        if (kind == TABLE_SCHEMA && wants_functions)
            learn_schema(process, number);
        else if (kind == TABLE_FUNCTION && wants_functions)
            learn_function(process, number);
        else if (kind == TABLE_PROBLEM)
            ARRAY_PUSH(process->problems, memory_string(table_text(table, number, kind, 0)));
        else if (kind == TABLE_NOTICE)
            ARRAY_PUSH(process->notices, memory_string(table_text(table, number, kind, 0)));
    }
}

void process_learn(struct process *process)
{
    learn(process, true);
}

void process_learn_problems(struct process *process)
{
    learn(process, false);
}

void process_retire(struct process *process)
{
    ARRAY_EACH(schema, process->schemas)
        free(*schema);
    ARRAY_FREE(process->schemas);
    table_close(&process->table);
}

void process_free(struct process *process)
{
    process_retire(process);
    ARRAY_EACH(problem, process->problems)
        free(*problem);
    ARRAY_FREE(process->problems);
    ARRAY_EACH(notice, process->notices)
        free(*notice);
    ARRAY_FREE(process->notices);
    ARRAY_FREE(process->folded);
    free(process->table.path);
    free(process->folder);
    free(process);
}

enum process_ending process_ending(const struct process *process)
{
    if (process->is_running)
        return ENDING_STILL_RUNNING;
    /* Even after our destructor, another library's may have crashed. */
    if (was_reaped(process) && WIFSIGNALED(process->launch->page.wait_status))
        return ENDING_SIGNAL;
    return process->control.state == PROCESS_LEFT_MAIN     ? ENDING_MAIN_RETURNED
           : process->control.state == PROCESS_CALLED_EXIT ? ENDING_CALLED_EXIT
                                                           : ENDING_UNSEEN;
}

bool process_is_whole(const struct process *process)
{
    return !process->control.lost_calls && !(process->control.flags & PROCESS_LOST_EXIT) &&
           !process->is_damaged && !process->problems.count;
}

int64_t process_now(const struct process *process)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    if (strcmp(host, process->launch->page.host) == 0)
        return process_time(process, clock_ticks(process->launch->page.clock_source));
    return (int64_t)(clock_nanoseconds(CLOCK_REALTIME) - process->recording->origin);
}
