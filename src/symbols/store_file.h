/* A store as a file: gzip, of fields that each end in a NUL. Numbers are in decimal, and an empty
 * string is an unknown one. The first field of each record says what follows:
 *
 *     file   path, build id in hex, time modified, time last seen, state
 *     code   offset in that file, number of frames, and for each its function, file and line
 *     text   line of that file, its text
 */
#ifndef SYMBOLS_STORE_FILE_H
#define SYMBOLS_STORE_FILE_H

#include "symbols/store.h"

/* Adds what the file holds to the store, or nothing if it is absent or damaged. */
void store_read(struct store *store, const char *path);
/* False if it could not write all. */
bool store_write(const struct store *store, const char *path);

#endif
