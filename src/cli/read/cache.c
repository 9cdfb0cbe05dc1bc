#include "cli/read/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "cli/launch/job.h"
#include "model/places/lines.h"

/* The file is a seal, then the digest. The seal is a hash of the digest, and of all that it was
 * made from. */
typedef uint64_t seal;

/* The first object is the program itself. */
static int hash_program(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    uint64_t *hash = context;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_W)) == PF_R)
            *hash = hash_bytes(*hash, (void *)(object->dlpi_addr + part->p_vaddr), part->p_filesz);
    return 1;
}

static uint64_t hash_of_build(void)
{
    static uint64_t hash;
    if (!hash)
        dl_iterate_phdr(hash_program, &hash);
    return hash;
}

/* Frees the path. Not by its time, which changes when a recording is copied. */
static uint64_t hash_file(uint64_t hash, char *path)
{
    struct stat status;
    const char *name = basename(path);
    if (strcmp(name, CACHE_FILE) != 0 && stat(path, &status) == 0)
        hash = hash_mix(hash_text(hash, name), status.st_size);
    free(path);
    return hash;
}

static uint64_t hash_files(uint64_t hash, const struct process *process)
{
    file_names names = file_list(process->folder, "");
    ARRAY_EACH(name, names)
        hash = hash_file(hash, memory_format("%s/%s", process->folder, *name));
    file_names_free(&names);
    return hash_file(
        hash, memory_format("%s/%s" LINES_SUFFIX, process->recording->path, process->launch->name));
}

static seal seal_of(const struct process *process, struct span digest)
{
    const struct launch_page *launch = &process->launch->page;
    const uint64_t facts[] = {process_ending(process), process->nanoseconds_per_tick,
                              launch->start_realtime, launch->pid, launch->rank};
    uint64_t hash = hash_bytes(hash_of_build(), facts, sizeof facts);
    hash = hash_bytes(hash, &process->control, sizeof process->control);
    return hash_bytes(hash_files(hash, process), digest.data, digest.size);
}

static char *path_of(const struct process *process)
{
    return memory_format("%s/" CACHE_FILE, process->folder);
}

bool cache_exists(const struct process *process)
{
    char *path = path_of(process);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static bool is_as_cached(const struct digest_plan *plan)
{
    return !plan->apis && !plan->split && frame_filter_is_shipped(plan->frames);
}

bool cache_read(const struct process *process, const struct digest_plan *plan, struct text *out)
{
    enum { SIZE_LIMIT = 64 << 20 };
    struct error ignored;
    size_t size = 0;
    char *path = path_of(process),
         *bytes = is_as_cached(plan) ? file_read(path, SIZE_LIMIT, &size, &ignored) : NULL;
    bool serves = bytes && size > sizeof(seal);
    if (serves) {
        struct span digest = {(uint8_t *)bytes + sizeof(seal), size - sizeof(seal)};
        seal expected = seal_of(process, digest);
        serves = memcmp(bytes, &expected, sizeof expected) == 0 &&
                 (!plan->has_findings || digest_holds_without(digest, plan->disabled_rules));
        if (serves)
            text_bytes(out, digest.data, digest.size);
    }
    free(bytes);
    free(path);
    return serves;
}

/* One that is cut short, by a kill or a full disk, does not match its seal. */
static void write_cache(struct digester *digester, const struct process *process)
{
    struct text digest = {0};
    digester_make(digester, process, &digest);
    seal own = seal_of(process, (struct span){(uint8_t *)digest.data, digest.size});
    char *path = path_of(process);
    struct text out = text_to_file(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    SAVE(&out, own);
    text_bytes(&out, digest.data, digest.size);
    text_free(&out);
    close(out.file);
    text_free(&digest);
    free(path);
}

static void write_caches(const struct recording *own, const struct frame_filter *frames)
{
    struct digester digester = {
        .plan = {.has_findings = true, .has_summary = true, .frames = frames}};
    ARRAY_EACH(process, own->processes)
        if (!(*process)->is_running && is_as_cached(&digester.plan))
            write_cache(&digester, *process);
    digester_free(&digester);
}

/* A job's launcher ends the other ranks once one has been killed, and must not wait for that. */
static bool is_worth_it(const struct launch_page *page)
{
    return page->rank >= 0 && page->job[0] && !WIFSIGNALED(page->wait_status) && job_size() != 1;
}

void cache_leave(const struct recording *own, const struct frame_filter *frames)
{
    if (!own->processes.count || !is_worth_it(&own->launches.items[0]->page))
        return;
    /* In a child, so that the rank's exit status is the program's even if memory runs out. */
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGXFSZ, SIG_IGN);
        write_caches(own, frames);
        _exit(EXIT_SUCCESS);
    }
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}
