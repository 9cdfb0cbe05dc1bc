/* Makes one spelling of a source file's path out of the pieces that a compiler recorded. */
#ifndef SYMBOLS_SOURCE_PATH_H
#define SYMBOLS_SOURCE_PATH_H

/* `name` as seen from `directory`, which may be NULL, without "." and ".." or doubled slashes. The
 * file need not exist. The caller frees. */
char *source_path_join(const char *directory, const char *name);

#endif
