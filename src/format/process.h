/* One recorded process, as a reader sees it. Its recording owns it. */
#ifndef FORMAT_PROCESS_H
#define FORMAT_PROCESS_H

#include "format/table.h"
#include "schema/schema.h"

struct recording;

struct process_schema {
    uint32_t first_kind;
    struct schema *schema;
    const struct function *functions[RECORD_KINDS_PER_SCHEMA / 2];
};

/* Calls that were counted in place of being recorded. */
struct folded {
    const struct function *function;
    uint32_t status;
    uint64_t count;
    bool is_left_out; /* see struct call */
};

struct process {
    struct recording *recording;
    const struct launch *launch;
    char *folder;
    struct control_page control; /* a copy, with its strings terminated */
    bool is_running, is_damaged, has_notes;
    uint64_t calls;              /* read so far */
    uint64_t calls_skipped;      /* still there, but older than what was dropped */
    ARRAY(char *) problems;      /* the hooks' own words on what they could not record */
    ARRAY(char *) notices;       /* and on what else the user should know */
    ARRAY(struct folded) folded; /* whole at its end; `calls` has them too */

    int64_t start_time;
    int64_t kept_from; /* what ended before this is skipped; INT64_MIN if nothing was dropped */
    uint64_t nanoseconds_per_tick; /* with 32 bits of fraction */

    struct table table;
    size_t entries_learned;
    ARRAY(struct process_schema *) schemas;

    void *model; /* the model's, between the process's begin and end */
};

enum process_ending {
    ENDING_MAIN_RETURNED,
    ENDING_CALLED_EXIT,
    ENDING_STILL_RUNNING,
    ENDING_SIGNAL, /* known only of the launcher's own child */
    ENDING_UNSEEN, /* a kill, _exit or exec */
};

/* NULL if its control page is not whole, or names a launch that the recording lacks. The latter
 * sets `*is_foreign`, unless that is NULL. */
struct process *process_open(struct recording *recording, const char *name, bool *is_foreign);
void process_refresh(struct process *process);
/* Reads what its table has gained: schemas, functions and problems. */
void process_learn(struct process *process);
/* The same without the schemas, which take milliseconds. Its calls cannot be read after this. */
void process_learn_problems(struct process *process);
/* Frees what only the reading of its records needs. */
void process_retire(struct process *process);
void process_free(struct process *process);
void process_add_folded(struct process *process, const struct record_count *count);
void process_note_damage(struct process *process, const char *cause);

/* Whether main has returned or exit was called. It may still be running destructors. */
bool process_has_left(const struct process *process);
enum process_ending process_ending(const struct process *process);
/* Whether every call that it made so far is in the recording. */
bool process_is_whole(const struct process *process);
/* The present moment on the recording's time line. */
int64_t process_now(const struct process *process);

/* Nanoseconds since the recording began. */
static inline int64_t process_time(const struct process *process, uint64_t ticks)
{
    __int128 elapsed = (int64_t)(ticks - process->control.start.ticks);
    return (int64_t)(process->start_time +
                     (uint64_t)(elapsed * (int64_t)process->nanoseconds_per_tick >> 32));
}

/* The function that a timed record belongs to, or NULL. */
static inline const struct function *process_function(const struct process *process, uint32_t kind)
{
    for (size_t i = 0; i < process->schemas.count; i++) {
        const struct process_schema *schema = process->schemas.items[i];
        if (kind - schema->first_kind < RECORD_KINDS_PER_SCHEMA)
            return schema->functions[(kind - schema->first_kind) / 2];
    }
    return NULL;
}

#endif
