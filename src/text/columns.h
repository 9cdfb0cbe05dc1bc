/* A table for a terminal. Its first row is the heading. The last column is text, aligned left, so
 * that a long name pushes nothing aside; the others are numbers. */
#ifndef TEXT_COLUMNS_H
#define TEXT_COLUMNS_H

#include "base/array.h"
#include "text/text.h"

struct columns {
    size_t count;
    ARRAY(char *) cells;
    struct text cell; /* write a cell's text here, then call columns_end_cell */
};

/* `headings` have commas between them. */
struct columns columns_new(const char *headings);
void columns_end_cell(struct columns *columns);
/* A cell without a figure. A column that has only such cells is left out. */
void columns_skip_cell(struct columns *columns);
/* Prints and frees it. */
void columns_print(struct columns *columns, struct text *out);

#endif
