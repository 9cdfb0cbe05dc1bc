#include "gate/tls_room.h"

#include <argz.h>
#include <limits.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

/* A tunable that glibc does not know, and so skips. All from here on was added for a restart. */
#define MARK ":xputrace.room="

static size_t room = TLS_ROOM, taken, reserve;

/* The program's children must not inherit a reserve that their threads' stacks may not hold. */
__attribute__((constructor)) static void read_room(void)
{
    char *tunables = getenv(TLS_VARIABLE), *mark = tunables ? strstr(tunables, MARK) : NULL;
    if (mark) {
        room = strtoul(mark + strlen(MARK), NULL, 10);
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

static void restart(size_t new_room)
{
    char program[PATH_MAX], started[PATH_MAX], *tunables, **arguments = read_arguments();
    const char *name = (const char *)getauxval(AT_EXECFN), *old = getenv(TLS_VARIABLE);
    if (!arguments || !realpath("/proc/self/exe", program) ||
        asprintf(&tunables, "%s" MARK "%zu:" TLS_TUNABLE "%zu", old ? old : "", new_room,
                 reserve + new_room) < 0 ||
        setenv(TLS_VARIABLE, tunables, 1) != 0)
        return;
    /* By the name that it was started under, unless that is a script's. */
    execv(name && realpath(name, started) && strcmp(started, program) == 0 ? name : program,
          arguments);
    /* The array of variables is the program's too. */
    *strstr(getenv(TLS_VARIABLE), MARK) = '\0';
}

void tls_room_take(size_t size)
{
    if ((taken += size) > room)
        restart(room = taken + TLS_ROOM);
}
