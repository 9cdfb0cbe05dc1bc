/* Whole files, and the names in a folder. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <stddef.h>

#include "base/array.h"
#include "base/error.h"

/* Opens a regular file for reading, and gives its size. A FIFO or a device is refused rather than
 * waited for. -1 with errno on failure. */
int file_open(const char *path, size_t *size);
/* Opens a new or emptied file for writing, which only its owner can read. -1 with errno. */
int file_create(const char *path);
/* 0 if there is no such file. */
size_t file_size(const char *path);
/* The contents with a NUL after them, which the caller frees. `size` may be NULL. */
char *file_read(const char *path, size_t limit, size_t *size, struct error *error);

/* The same for a file that a person saved: without a byte order mark, and with \n for line ends. */
char *file_read_text(const char *path, size_t limit, struct error *error);

/* A file is written under such a name, and then renamed, so that nobody sees a part of it. */
#define DRAFT_SUFFIX ".draft"
/* Gives a draft its name if it `is_whole`. Else, or if that fails, removes it and keeps errno. */
bool file_publish(const char *draft, const char *path, bool is_whole);

/* TMPDIR, or the system's. */
const char *file_temporary_folder(void);
bool file_has_suffix(const char *name, const char *suffix);

typedef ARRAY(char *) file_names;

/* The names that end in `suffix`, in version order; none if the folder cannot be read. */
file_names file_list(const char *folder, const char *suffix);
void file_names_free(file_names *names);
/* Deletes a folder and all below it, following no link. */
bool file_remove_tree(const char *folder, struct error *error);

#endif
