#include "gate/tls_room.h"

#include <argz.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A tunable that glibc does not know, and so skips. All from here on was added for a restart. */
#define MARK ":xputrace.room="

/* The room, and the process's name, which a restart would change. */
#define MARK_FORMAT MARK "%zu,%lx,%lx"

union name {
    char text[16];
    unsigned long words[2];
};

static size_t room = TLS_ROOM, taken, reserve;

/* The program's children must not inherit a reserve that their threads' stacks may not hold. */
__attribute__((constructor)) static void read_room(void)
{
    char *tunables = getenv(TLS_VARIABLE), *mark = tunables ? strstr(tunables, MARK) : NULL;
    if (mark) {
        union name name = {0};
        sscanf(mark, MARK_FORMAT, &room, &name.words[0], &name.words[1]); // NOLINT(cert-err34-c)
        prctl(PR_SET_NAME, name.text);
        *mark = '\0';
    }
    reserve = tls_reserve(tunables);
}

/* From the kernel, since the loader changes argv if it is run by its own name. */
static char **read_arguments(void)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    char *all = NULL, *word = NULL, **arguments;
    size_t size = 0, word_room = 0;
    while (file && getdelim(&word, &word_room, '\0', file) > 0)
        argz_add(&all, &size, word);
    free(word);
    if (file)
        fclose(file);
    if (!size || !(arguments = calloc(argz_count(all, size) + 1, sizeof *arguments)))
        return NULL;
    argz_extract(all, size, arguments);
    return arguments;
}

/* By the path that it was started under, unless that is a script's, or gone. */
static const char *own_path(void)
{
    const char *started = (const char *)getauxval(AT_EXECFN), *own = "/proc/self/exe";
    struct stat a, b;
    return started && stat(started, &a) == 0 && stat(own, &b) == 0 && a.st_dev == b.st_dev &&
                   a.st_ino == b.st_ino
               ? started
               : own;
}

static void restart(size_t new_room)
{
    char *tunables, **arguments = read_arguments();
    const char *old = getenv(TLS_VARIABLE);
    union name name = {0};
    prctl(PR_GET_NAME, name.text);
    if (arguments &&
        asprintf(&tunables, "%s" MARK_FORMAT ":" TLS_TUNABLE "%zu", old ? old : "", new_room,
                 name.words[0], name.words[1], reserve + new_room) >= 0 &&
        setenv(TLS_VARIABLE, tunables, 1) == 0) {
        execv(own_path(), arguments);
        /* The array of variables is the program's too. */
        char *kept = getenv(TLS_VARIABLE);
        if (kept)
            *strstr(kept, MARK) = '\0';
    }
    free(arguments);
}

void tls_room_take(size_t size)
{
    if ((taken += size) > room)
        restart(room = taken + TLS_ROOM);
}
