/* A table or a schema that nobody writes to any more may be replaced by one Zstandard frame, under
 * its name and PACKED_SUFFIX. A reader tries the plain one first, since that is deleted last. */
#ifndef FORMAT_PACKED_FILE_H
#define FORMAT_PACKED_FILE_H

#include "format/table.h"

/* Replaces the file, by way of `draft`, and returns its size now. One that is small, or cannot be
 * replaced, stays as it is. */
size_t packed_file_replace(const char *path, const char *draft);
/* Whether the file is there, plain or packed. */
bool packed_file_exists(const char *path);
/* What the file was before it was replaced, with a NUL after it, in pages for munmap of one byte
 * more. Empty if there is no packed one, or with errno EBADMSG if that is damaged. */
struct span packed_file_map(const char *path, size_t limit);

enum { PACKED_FILE_LIMIT = 1 << 30 };

#endif
