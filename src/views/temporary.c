#include "views/temporary.h"

#include <fcntl.h>
#include <stdlib.h>

#include "base/memory.h"

int temporary_open(char **path, struct error *error)
{
    const char *folder = getenv("TMPDIR");
    *path = memory_format("%s/xputrace-XXXXXX", folder && *folder == '/' ? folder : "/tmp");
    int file = mkostemp(*path, O_CLOEXEC);
    if (file < 0)
        error_from_errno(error, "cannot make a temporary file like %s", *path);
    return file;
}
