#include "cli/read/output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cli/launch/job.h"

static bool is_dash(const char *path)
{
    return strcmp(path, "-") == 0;
}

bool output_open(struct text *out, char **path, const struct options *options, struct error *error)
{
    int file = options->program ? STDERR_FILENO : STDOUT_FILENO;
    if (options->output) {
        if (!(*path = job_expand_path(options->output, error)))
            return false;
        file = is_dash(*path) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                              : open(*path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
        if (file < 0)
            return error_from_errno(error, "cannot write %s", *path);
    }
    *out = text_to_file(file);
    return true;
}

bool output_empty(const struct text *out, const char *path, struct error *error)
{
    /* What is no file, such as a pipe, cannot be emptied. */
    return !path || is_dash(path) || ftruncate(out->file, 0) == 0 || errno == EINVAL ||
           error_from_errno(error, "cannot write %s", path);
}

bool output_close(struct text *out, const char *path, struct error *error)
{
    text_free(out);
    errno = out->write_errno;
    if (out->has_file && out->file > STDERR_FILENO && close(out->file) != 0)
        out->write_errno = errno;
    return !out->write_errno || out->write_errno == EPIPE ||
           error_from_errno(error, "cannot write %s", path ? path : "the output");
}
