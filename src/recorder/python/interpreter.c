#include "recorder/python/interpreter.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "base/hash.h"
#include "recorder/python/exports.h"
#include "recorder/table.h"
#include "recorder/unwind/loaded_tables.h"

/* Never freed, since another thread may be reading one that is replaced. */
static const struct interpreter *found;

static uint64_t library_hash(const struct dl_phdr_info *module)
{
    size_t length = strlen(module->dlpi_name);
    return length ? hash_bytes(module->dlpi_addr, module->dlpi_name, length) : 0;
}

const struct interpreter *interpreter_get(void)
{
    /* Acquire, paired with the release in look_in. */
    const struct interpreter *python = __atomic_load_n(&found, __ATOMIC_ACQUIRE);
    struct dl_phdr_info module;
    if (python && python->library &&
        (!loaded_module_find((uintptr_t)python->this_thread, &module) ||
         library_hash(&module) != python->library))
        return NULL;
    return python;
}

static const struct python_layout *find_layout(const struct dl_phdr_info *module,
                                               const char *version)
{
    bool is_free_threaded = exports_find(module, "_Py_DecRefShared");
    const struct python_layout *layout =
        strncmp(version, "3.", 2) == 0
            ? python_layout_find(strtoul(version + 2, NULL, 10), is_free_threaded)
            : NULL;
    if (!layout) {
        char notice[128];
        snprintf(notice, sizeof notice,
                 "Python lines are not shown for Python %.*s; they are for 3.9 to 3.14",
                 (int)strcspn(version, " "), version);
        table_notice(notice);
    }
    return layout;
}

static bool look_in(uintptr_t address)
{
    struct dl_phdr_info module;
    if (!loaded_module_find(address, &module))
        return false;
    void *this_thread = exports_find(&module, "PyGILState_GetThisThreadState");
    const char *(*version)(void) = this_thread ? exports_find(&module, "Py_GetVersion") : NULL;
    struct interpreter *python = version ? storage_pages(sizeof *python) : NULL;
    if (!python)
        return false;
    void *is_finalizing = exports_find(&module, "Py_IsFinalizing");
    *python = (struct interpreter){
        .layout = find_layout(&module, version()),
        .this_thread = this_thread,
        .is_finalizing = is_finalizing ? is_finalizing : exports_find(&module, "_Py_IsFinalizing"),
        .library = library_hash(&module),
    };
    /* Release, paired with the acquire in interpreter_get. */
    __atomic_store_n(&found, python, __ATOMIC_RELEASE);
    return true;
}

void interpreter_look_for(const uint64_t *addresses, size_t count)
{
    int saved = errno;
    bool is_found = interpreter_get() || look_in(getauxval(AT_ENTRY));
    for (size_t i = 0; !is_found && i < count; i++)
        is_found = look_in(addresses[i] - 1);
    errno = saved;
}
