#include "cli/read/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/threads.h"
#include "views/temporary.h"

enum { ADVANCE_MILLISECONDS = 100 };

/* Shared by all workers. Results wait in one file, so that memory does not grow with them. The
 * parent reads `results` only once the workers have ended, so no atomic needs an order. */
struct board {
    size_t taken, done;
    off_t end;
    struct {
        off_t offset;
        size_t size; /* 0 until all of it is in the file */
    } results[];
};

__attribute__((noreturn)) static void work(const struct tasks *tasks, struct board *board, int file)
{
    struct text result = {0};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t task;
         (task = __atomic_fetch_add(&board->taken, 1, __ATOMIC_RELAXED)) < tasks->count;
         result.size = 0) {
        tasks->produce(tasks->context, task, &result);
        off_t offset = __atomic_fetch_add(&board->end, result.size, __ATOMIC_RELAXED);
        if (pwrite(file, result.data, result.size, offset) != (ssize_t)result.size)
            break;
        board->results[task].offset = offset;
        board->results[task].size = result.size;
        __atomic_fetch_add(&board->done, 1, __ATOMIC_RELAXED);
    }
    _exit(EXIT_SUCCESS);
}

static void run_workers(const struct tasks *tasks, size_t count, struct board *board, int file)
{
    ARRAY(pid_t) workers = {0};
    /* Nobody writes to it. It closes when the last worker ends. */
    int alive[2];
    if (pipe2(alive, O_CLOEXEC) != 0)
        return;
    for (pid_t pid; workers.count < count && (pid = fork()) >= 0;) {
        if (!pid)
            work(tasks, board, file);
        ARRAY_PUSH(workers, pid);
    }
    close(alive[1]);
    while (poll(&(struct pollfd){.fd = alive[0]}, 1, ADVANCE_MILLISECONDS) == 0)
        tasks->advance(tasks->context, (double)__atomic_load_n(&board->done, __ATOMIC_RELAXED) /
                                           (double)tasks->count);
    close(alive[0]);
    ARRAY_EACH(pid, workers)
        while (waitpid(*pid, NULL, 0) < 0 && errno == EINTR)
            continue;
    ARRAY_FREE(workers);
}

static bool fetch(const struct board *board, size_t task, int file, struct text *result)
{
    size_t size = board->results[task].size;
    text_grow(result, size);
    if (!size || pread(file, result->data, size, board->results[task].offset) != (ssize_t)size)
        return false;
    result->size = size;
    return true;
}

static int open_results(void)
{
    char *path;
    int file = temporary_open(&path, &(struct error){0});
    if (file >= 0)
        unlink(path);
    free(path);
    return file;
}

void workers_run(const struct tasks *tasks)
{
    size_t cores = threads_cores(), count = cores < tasks->count ? cores : tasks->count;
    struct board *board = MAP_FAILED;
    size_t size = sizeof *board + tasks->count * sizeof *board->results;
    int file = count > 1 ? open_results() : -1;
    if (file >= 0)
        board = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board != MAP_FAILED)
        run_workers(tasks, count, board, file);
    struct text result = {0};
    for (size_t task = 0; task < tasks->count; task++, result.size = 0) {
        if (board == MAP_FAILED || !fetch(board, task, file, &result)) {
            tasks->advance(tasks->context, (double)task / (double)tasks->count);
            tasks->produce(tasks->context, task, &result);
        }
        tasks->consume(tasks->context, task, &result);
    }
    text_free(&result);
    if (board != MAP_FAILED)
        munmap(board, size);
    if (file >= 0)
        close(file);
}
