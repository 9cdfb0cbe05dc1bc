#include "symbols/source_path.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"

static bool is_parent(const char *part)
{
    return strcmp(part, "..") == 0;
}

static char *normalise(const char *path)
{
    ARRAY(const char *) parts = {0};
    char *copy = memory_string(path);
    char *rest = copy;
    for (const char *part; (part = strsep(&rest, "/"));) {
        if (is_parent(part) && parts.count > 0 && !is_parent(ARRAY_LAST(parts)))
            parts.count--;
        else if (*part && strcmp(part, ".") != 0 && !(is_parent(part) && path[0] == '/'))
            ARRAY_PUSH(parts, part);
    }
    char *normal = memory_zeroed(strlen(path) + 1, 1);
    char *end = normal;
    ARRAY_EACH(part, parts)
        end = stpcpy(stpcpy(end, end > normal || path[0] == '/' ? "/" : ""), *part);
    ARRAY_FREE(parts);
    free(copy);
    return normal;
}

/* libdw has already put the directory before some names. That shows only where the directory is
 * relative, as -ffile-prefix-map leaves it. */
static bool needs_directory(const char *directory, const char *name)
{
    if (!directory || name[0] == '/')
        return false;
    size_t length = strlen(directory);
    return length > 0 && (strncmp(name, directory, length) != 0 || name[length] != '/');
}

char *source_path_join(const char *directory, const char *name)
{
    char *path = needs_directory(directory, name) ? memory_format("%s/%s", directory, name)
                                                  : memory_string(name);
    char *normal = normalise(path);
    /* ".." after a symbolic link leads elsewhere, as in clang's "/lib/gcc/../../include". */
    char *real = strstr(path, "/../") && access(normal, F_OK) != 0 ? realpath(path, NULL) : NULL;
    free(path);
    if (!real)
        return normal;
    free(normal);
    return real;
}
