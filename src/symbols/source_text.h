/* The lines of a source file, as findings quote them. */
#ifndef SYMBOLS_SOURCE_TEXT_H
#define SYMBOLS_SOURCE_TEXT_H

#include <stddef.h>
#include <stdint.h>

/* Reads the lines with these numbers, which rise from 1, without their indentation. The caller
 * frees each text; it is NULL where there is no such line. */
void source_text_read(const char *path, const uint64_t *numbers, size_t count, char **texts);

#endif
