/* This process's part of the recording: its folder, its control page and the lock over its files.
 * The child of a fork finds all of it zero, and starts a folder of its own. */
#ifndef RECORDER_PROCESS_H
#define RECORDER_PROCESS_H

#include <limits.h>
#include <pthread.h>
#include <signal.h>

#include "format/layout.h"
#include "recorder/set.h"

enum { MODULE_LIMIT = 4096 };

struct recorded_process {
    pthread_mutex_t lock;
    struct control_page *control; /* NULL until the process has its files */
    uint32_t identity;            /* 0 until it first tries to make them; not its parent's */
    bool has_failed_attach;       /* and has told the launcher */
    uint64_t early_losses;        /* calls that were lost until then */
    char folder[PATH_MAX];
    char path[PATH_MAX], old_path[PATH_MAX]; /* threads may have small stacks */

    uint32_t threads;
    uint32_t segment;
    size_t segment_used;

    struct set table;
    uint32_t table_entries;
    size_t table_size;
    unsigned schemas_declared;

    size_t module_count;
    struct known_module {
        uint64_t hash, start, end;
        uint32_t number;
    } modules[MODULE_LIMIT];
};

/* What the launcher asked for. Set once; a forked child keeps it. */
struct settings {
    enum clock_source clock_source;
    enum stack_level stack_level;
    struct launch_page *lockstep; /* NULL unless threads wait for the launcher */
    bool folds, takes_device_times;
    struct launch_page *launch;
};

extern struct settings settings;
/* NULL until a hook has asked process_records. */
extern struct recorded_process *process;

/* Only the first path counts. It may be NULL. */
void process_find_launch(const char *path);
/* Whether the program runs under the launcher, and this API was chosen. */
bool process_records(const char *api);

bool process_launcher_lives(void);

/* What must be as before when the program gets its thread back. */
struct guard {
    int saved_errno, cancel_state;
    sigset_t signals;
};

/* Takes the lock, and makes the process's files if it has none. False if it cannot; the caller
 * unlocks either way. */
bool process_lock(struct guard *guard);
void process_unlock(const struct guard *guard);

/* With the lock: the path of a file in the process's folder, until the next call. */
const char *process_path(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Asks the launcher for spare segments. */
void process_want_spares(void);
/* With the lock: gives a spare segment this path. False if there is none. */
bool process_take_spare(const char *path);
/* With the lock: gives a thread's draft its number. */
bool process_name_segment(int32_t tid, uint32_t segment);
/* Keeps the errno value that explains the losses. */
void process_note_fault(int cause);
void process_count_loss(void);
/* A call is in the recording, but its exit is not. */
void process_note_lost_exit(void);

#endif
