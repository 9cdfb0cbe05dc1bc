#include "views/temporary.h"

#include <fcntl.h>
#include <stdlib.h>

#include "base/file.h"

int temporary_open(char **path, struct error *error)
{
    *path = memory_format("%s/xputrace-XXXXXX", file_temporary_folder());
    int file = mkostemp(*path, O_CLOEXEC);
    if (file < 0)
        error_from_errno(error, "cannot make a temporary file like %s", *path);
    return file;
}
