#include "text/columns.h"

#include "text/escape.h"

struct columns columns_new(const char *headings)
{
    struct columns columns = {0};
    for (const char *end = headings; *end; headings = end + 1) {
        end = strchrnul(headings, ',');
        ARRAY_PUSH(columns.cells, memory_copy(headings, end - headings));
    }
    columns.count = columns.cells.count;
    return columns;
}

void columns_end_cell(struct columns *columns)
{
    ARRAY_PUSH(columns->cells, text_take(&columns->cell));
}

void columns_skip_cell(struct columns *columns)
{
    ARRAY_PUSH(columns->cells, NULL);
}

/* 0 if the column is left out. */
static size_t column_width(const struct columns *columns, size_t column)
{
    size_t width = 0, filled = 0;
    for (size_t i = column; i < columns->cells.count; i += columns->count) {
        const char *cell = columns->cells.items[i];
        filled += cell != NULL;
        if (cell && text_columns(cell) > width)
            width = text_columns(cell);
    }
    return filled > 1 ? width : 0;
}

static void print_cell(struct text *out, const char *cell, size_t width, bool is_heading)
{
    text_spaces(out, 2 + (width > text_columns(cell) ? width - text_columns(cell) : 0));
    if (is_heading)
        text_colour(out, DIM);
    text_add(out, cell);
    if (is_heading)
        text_colour(out, PLAIN);
}

void columns_print(struct columns *columns, struct text *out)
{
    size_t *widths = memory_zeroed(columns->count, sizeof *widths);
    for (size_t column = 0; column + 1 < columns->count; column++)
        widths[column] = column_width(columns, column);
    for (size_t i = 0, column = 0; i < columns->cells.count; i++) {
        char *cell = columns->cells.items[i];
        bool is_last = column + 1 == columns->count;
        if (widths[column] || is_last)
            print_cell(out, cell ? cell : "-", widths[column], i < columns->count);
        if (is_last)
            text_end_line(out);
        free(cell);
        column = is_last ? 0 : column + 1;
    }
    free(widths);
    ARRAY_FREE(columns->cells);
}
