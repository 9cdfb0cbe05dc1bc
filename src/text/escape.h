/* Text from the traced program, made safe for where it goes. Bytes are taken as UTF-8, whatever
 * the user's locale: main sets that. */
#ifndef TEXT_ESCAPE_H
#define TEXT_ESCAPE_H

#include "text/text.h"

enum { TEXT_BLOCK = 16 };

/* For a terminal: what cannot be printed, or would steer it, becomes \n or \x1b. */
void text_safe_bytes(struct text *text, const void *bytes, size_t size);
void text_safe(struct text *text, const char *string);
/* At most `limit` bytes of it, then "...". */
void text_safe_cut(struct text *text, const char *string, size_t limit);
/* As a C string literal. */
void text_quoted(struct text *text, const void *bytes, size_t size);
/* A JSON string. A byte that is no UTF-8 becomes U+FFFD. */
void text_json_bytes(struct text *text, const void *bytes, size_t size);
/* The same without its quotes, and several times as fast on a short string. TEXT_BLOCK bytes can be
 * read from its NUL on. */
void text_json_inside(struct text *text, const char *padded);
/* `null` for NULL. */
void text_json(struct text *text, const char *string);
/* A CSV field that no spreadsheet takes for a formula. */
void text_csv(struct text *text, const char *string);
/* How many columns of a terminal safe text takes. */
size_t text_columns(const char *string);

#endif
