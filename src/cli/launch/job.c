#include "cli/launch/job.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/memory.h"
#include "text/text.h"

static const char *first_variable(const char *const *names)
{
    while (*names && !getenv(*names))
        names++;
    return *names ? getenv(*names) : NULL;
}

/* The word after `option` on a process's command line, which the caller frees; or NULL. */
static char *option_of(long pid, const char *option)
{
    char *path = memory_format("/proc/%ld/cmdline", pid), *word = NULL;
    FILE *file = fopen(path, "re");
    size_t size = 0;
    bool is_next = false, is_found = false;
    while (file && !is_found && getdelim(&word, &size, '\0', file) > 0) {
        is_found = is_next;
        is_next = strcmp(word, option) == 0;
    }
    if (file)
        fclose(file);
    char *value = is_found ? memory_string(word) : NULL;
    free(word);
    free(path);
    return value;
}

/* MPICH's mpiexec names its job in no variable. But each rank has a socket to its host's proxy, and
 * all proxies were told the same address of mpiexec. */
static char *hydra_job_name(void)
{
    const char *socket = getenv("PMI_FD");
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    if (!socket ||
        getsockopt((int)strtol(socket, NULL, 10), SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
        return NULL;
    return option_of(proxy.pid, "--control-port");
}

char *job_name(void)
{
    const char *mpi =
        first_variable((const char *[]){"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PMI_JOBID",
                                        "PMI_KVSNAME", "I_MPI_HYDRA_UUID", "PALS_APID", NULL});
    /* Open MPI makes its name from mpirun's host and pid, which in containers repeat. This key does
     * not, but it is a secret. */
    const char *key = getenv("OMPI_MCA_orte_precondition_transports");
    if (mpi && key)
        return memory_format("%s.%08x", mpi, (uint32_t)hash_text(0, key));
    char *name = mpi ? memory_string(mpi) : hydra_job_name();
    /* The commands of one batch script are not one job; those of one srun are. */
    const char *slurm = getenv("SLURM_JOB_ID"), *step = getenv("SLURM_STEP_ID");
    if (!name && slurm && step)
        return memory_format("%s.%s", slurm, step);
    return name ? name : memory_string("");
}

int job_rank(void)
{
    const char *rank = first_variable((const char *[]){
        "PMIX_RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PALS_RANKID", "SLURM_PROCID", NULL});
    return rank ? (int)strtol(rank, NULL, 10) : -1;
}

int job_size(void)
{
    const char *size = first_variable(
        (const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL});
    return size ? (int)strtol(size, NULL, 10) : 0;
}

const char *job_host(void)
{
    static char host[HOST_NAME_MAX + 1];
    gethostname(host, sizeof host - 1);
    return host;
}

/* `*at` is at the "q" of "%q{VAR}", and is left at its end. */
static bool expand_variable(struct text *path, const char **at, struct error *error)
{
    const char *end = (*at)[1] == '{' ? strchr(*at, '}') : NULL;
    if (!end)
        return error_set(error, "%%q in a path must go on with {VARIABLE}");
    char *name = memory_copy(*at + 2, end - *at - 2);
    const char *value = getenv(name);
    if (value)
        text_add(path, value);
    else
        error_set(error, "the path names %%q{%s}, but that variable is not set", name);
    free(name);
    *at = end;
    return value;
}

static bool expand(struct text *path, const char **at, struct error *error)
{
    switch (*++*at) {
    case 'p':
        text_format(path, "%d", getpid());
        return true;
    case 'h':
        text_add(path, job_host());
        return true;
    case 'r':
        text_format(path, "%d", job_rank() < 0 ? 0 : job_rank());
        return true;
    case '%':
        text_char(path, '%');
        return true;
    case 'q':
        return expand_variable(path, at, error);
    default:
        return error_set(
            error, "a path has %%%.1s, which is none of %%p, %%h, %%r, %%q{VARIABLE} and %%%%",
            *at);
    }
}

char *job_expand_path(const char *pattern, struct error *error)
{
    struct text path = {0};
    for (const char *at = pattern; *at; at++) {
        if (*at != '%') {
            text_char(&path, *at);
        } else if (!expand(&path, &at, error)) {
            text_free(&path);
            return NULL;
        }
    }
    return text_take(&path);
}
