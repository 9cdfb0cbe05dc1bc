#include "cli/launch/lockstep.h"

#include <signal.h>

#include "format/futex.h"
#include "views/findings/findings.h"

enum { POLL_MILLISECONDS = 10, PATIENCE_POLLS = 100 };

static void grant(struct launch_page *page, uint32_t ticket)
{
    /* Release, paired with the acquire in the recorder's wait_for_grant. */
    __atomic_store_n(&page->granted, ticket, __ATOMIC_RELEASE);
    futex_wake(&page->granted);
}

void lockstep_release(struct launcher *launcher)
{
    struct launch_page *page = launcher->page;
    /* Release, paired with the acquire in the recorder's wait_for_grant. */
    __atomic_store_n(&page->lockstep, 0, __ATOMIC_RELEASE);
    futex_wake(&page->granted);
}

static void halt_thread(struct launch_page *page, int32_t tid, int32_t signal)
{
    page->halt_signal = signal;
    /* Release, paired with the acquire in the recorder's is_halted. */
    __atomic_store_n(&page->halted_tid, tid, __ATOMIC_RELEASE);
}

/* Waits until the reader has all that the threads up to `*ticket` have stored. False if the program
 * ends first. */
static bool await_ticket(struct launcher *launcher, struct reader *reader, uint32_t *ticket)
{
    struct launch_page *page = launcher->page;
    for (;;) {
        /* Acquire, paired with the release in the recorder's lockstep_wait. */
        *ticket = __atomic_load_n(&page->tickets, __ATOMIC_ACQUIRE);
        if (*ticket != page->granted) {
            if (reader_catch_up(reader))
                return true;
        } else if (!futex_wait(&page->tickets, *ticket, POLL_MILLISECONDS) &&
                   launcher_wait(launcher, false)) {
            return false;
        }
    }
}

static void show_stop(struct checker *checker, struct faulty_thread faulty)
{
    struct text out = text_to_file(STDERR_FILENO);
    findings_write_text(&out, checker_verdict(checker), (struct text_limits){.advice = 1});
    text_format(
        &out,
        "xputrace: thread %d is stopped before the faulty call. To look at it:\n    gdb -p %d\n"
        "`kill -CONT %d` lets it go on.\n",
        faulty.tid, faulty.pid, faulty.pid);
    text_free(&out);
}

/* The faulty thread flushes the program's output and exits. It may be a child's, or be stuck. */
static void end_program(struct launcher *launcher, pid_t faulty)
{
    for (int polls = 0;
         polls < PATIENCE_POLLS && !launcher_wait(launcher, false) && kill(faulty, 0) == 0; polls++)
        usleep(POLL_MILLISECONDS * 1000);
    if (!launcher->has_ended)
        kill(launcher->pid, SIGKILL);
}

bool lockstep_run(struct launcher *launcher, struct reader *reader, struct replay *replay,
                  struct checker *checker, enum halt halt)
{
    struct launch_page *page = launcher->page;
    struct faulty_thread faulty = {0};
    for (uint32_t ticket; !faulty.pid && await_ticket(launcher, reader, &ticket);) {
        replay_run(replay);
        if (!(faulty = checker_faulty_thread(checker)).pid)
            grant(page, ticket);
    }
    /* First, since xputrace stops when the program does. */
    if (faulty.pid && halt == HALT_STOP)
        show_stop(checker, faulty);
    halt_thread(page, faulty.tid, halt == HALT_STOP ? SIGSTOP : 0);
    lockstep_release(launcher);
    if (faulty.pid && halt == HALT_END)
        end_program(launcher, faulty.pid);
    return faulty.pid && halt == HALT_END;
}

void lockstep_show(struct launcher *launcher, struct reader *reader, struct replay *replay,
                   struct text *out)
{
    for (uint32_t ticket; await_ticket(launcher, reader, &ticket);) {
        replay_run(replay);
        text_flush(out);
        grant(launcher->page, ticket);
    }
    lockstep_release(launcher);
}

/* The page has room for one verdict, so this waits until the thread has taken it. */
void lockstep_abort(struct launcher *launcher, pid_t tid)
{
    struct launch_page *page = launcher->page;
    if (!page->lockstep)
        return;
    halt_thread(page, tid, SIGABRT);
    for (int polls = 0;
         polls < PATIENCE_POLLS && __atomic_load_n(&page->halted_tid, __ATOMIC_RELAXED); polls++) {
        futex_wake(&page->granted);
        usleep(POLL_MILLISECONDS * 1000);
    }
}
