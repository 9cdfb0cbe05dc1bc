#include "library/recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "text/text.h"

enum { PAUSE_MICROSECONDS = 2000, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

/* The one of this library's own tree, since another may write a newer format. */
static char *find_xputrace(struct error *error)
{
    /* In an installed tree, then in the build folder. */
    static const char *const places[] = {"/../bin", ""};
    char folder[PATH_MAX] = "";
    Dl_info info;
    void *library;
    /* The loader's origin is absolute, so the host may have changed its folder since. */
    if (dladdr1(places, &info, &library, RTLD_DL_LINKMAP))
        dlinfo(library, RTLD_DI_ORIGIN, folder);
    for (size_t i = 0; *folder && i < COUNT_OF(places); i++) {
        char *path = memory_format("%s%s/xputrace", folder, places[i]);
        size_t size;
        int file = file_open(path, &size);
        if (file >= 0) {
            close(file);
            return path;
        }
        free(path);
    }
    error_set(error, "cannot find xputrace in %s or in its ../bin", folder);
    return NULL;
}

static bool check_words(const char *const *program, const char *const *options, struct error *error)
{
    if (!program || !*program)
        return error_set(error, "there is no program to start");
    for (; options && *options; options++)
        if (strncmp(*options, "--", 2) != 0 || !(*options)[2] ||
            strncmp(*options, "--output", strlen("--output")) == 0)
            return error_set(error,
                             "'%.100s' is no option for a started program: each is one "
                             "word, such as --api=opencl, and none chooses the output",
                             *options);
    return true;
}

static char *output_option(const char *folder)
{
    struct text option = {0};
    text_add(&option, "--output=");
    for (; *folder; folder++) {
        if (*folder == '%')
            text_char(&option, '%');
        text_char(&option, *folder);
    }
    return text_take(&option);
}

static bool spawn(struct recorder *recorder, const char *xputrace, const char *const *program,
                  const char *const *options, struct error *error)
{
    char *output = output_option(recorder->folder.path);
    const char *first[] = {xputrace, "record", "--stacks=commands", output, NULL};
    const char *const *parts[] = {first, options, (const char *[]){"--", NULL}, program};
    ARRAY(const char *) words = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const char *const *word = parts[i]; word && *word; word++)
            ARRAY_PUSH(words, *word);
    ARRAY_PUSH(words, NULL);
    pid_t pid;
    errno = posix_spawn(&pid, xputrace, NULL, NULL, (char *const *)words.items, environ);
    if (errno)
        error_from_errno(error, "cannot run %s", xputrace);
    else
        recorder->pid = pid;
    ARRAY_FREE(words);
    free(output);
    return recorder->pid;
}

static bool reap(struct recorder *recorder, int flags)
{
    /* This fails if the host ignores SIGCHLD or has waited itself, and then it has ended too. */
    int status = 0;
    if (recorder->pid && TEMP_FAILURE_RETRY(waitpid(recorder->pid, &status, flags)) != 0) {
        recorder->pid = 0;
        recorder->status = WEXITSTATUS(status);
    }
    return !recorder->pid;
}

bool recorder_has_ended(struct recorder *recorder)
{
    return reap(recorder, WNOHANG);
}

static struct recording *await_program(struct recorder *recorder, const char *name,
                                       struct error *error)
{
    for (bool has_ended = false; !has_ended;) {
        usleep(PAUSE_MICROSECONDS);
        has_ended = recorder_has_ended(recorder);
        struct error not_yet;
        struct recording *recording = recording_open(recorder->folder.path, &not_yet);
        if (recording && recording->launches.count && recording->launches.items[0]->page.pid > 0)
            return recording;
        recording_close(recording);
    }
    error_set(error, "cannot run %s: %s", name,
              recorder->status == STATUS_NOT_FOUND    ? "it was not found"
              : recorder->status == STATUS_CANNOT_RUN ? "it is not executable"
                                                      : "`xputrace record` said why on stderr");
    return NULL;
}

struct recording *recorder_start(struct recorder *recorder, const char *const *program,
                                 const char *const *options, struct error *error)
{
    char *xputrace = check_words(program, options, error) ? find_xputrace(error) : NULL;
    bool has_started = xputrace && scratch_make(&recorder->folder, error) &&
                       spawn(recorder, xputrace, program, options, error);
    free(xputrace);
    return has_started ? await_program(recorder, program[0], error) : NULL;
}

void recorder_finish(struct recorder *recorder)
{
    reap(recorder, 0);
    scratch_remove(&recorder->folder);
}
