#include "recorder/xpti/kernel_names.h"

#include <errno.h>

#include "base/hash.h"
#include "recorder/record.h"
#include "recorder/xpti/library.h"

typedef char *demangle_function(const char *mangled, char *buffer, size_t *room, int *status);

static demangle_function *real_demangle;
static struct set names;
static struct arena arena;

static void keep(uint64_t hash, const char *name)
{
    struct guard guard;
    process_lock(&guard);
    size_t size = strlen(name) + 1;
    char *kept = set_find(&names, hash) ? NULL : arena_allocate(&arena, size);
    if (kept)
        set_add(&names, hash, (uintptr_t)memcpy(kept, name, size));
    process_unlock(&guard);
}

/* The runtime frees the answer, so that comes from the program's malloc, as the real one's does. */
static char *demangle(const char *mangled, char *buffer, size_t *room, int *status)
{
    if (!mangled || buffer || room || !status)
        return real_demangle(mangled, buffer, room, status);
    uint64_t hash = hash_bytes(0, mangled, strlen(mangled));
    const char *known = (const char *)set_find(&names, hash);
    char *name = known ? strdup(known) : NULL;
    if (name)
        *status = 0;
    else if ((name = real_demangle(mangled, NULL, NULL, status)))
        keep(hash, name);
    return name;
}

void kernel_names_remember(const void *runtime)
{
    int saved = errno;
    const struct link_map *library = library_at(runtime);
    void **import = library ? library_find_import(library, "__cxa_demangle") : NULL;
    demangle_function *none = NULL;
    /* For one library, which must stay: what it imports may go when it does. */
    if (import && (library_number(library, DT_FLAGS_1) & DF_1_NODELETE) &&
        __atomic_compare_exchange_n(&real_demangle, &none, *import, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED))
        library_set_import(import, demangle);
    errno = saved;
}
