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

void columns_print(struct columns *columns, struct text *out)
{
    size_t *widths = memory_zeroed(columns->count, sizeof *widths);
    for (size_t i = 0, column = 0; i < columns->cells.count; i++, column = i % columns->count)
        if (text_columns(columns->cells.items[i]) > widths[column])
            widths[column] = text_columns(columns->cells.items[i]);
    for (size_t i = 0, column = 0; i < columns->cells.count; i++, column = i % columns->count) {
        char *cell = columns->cells.items[i];
        bool is_last = column + 1 == columns->count;
        text_spaces(out, 2 + (is_last ? 0 : widths[column] - text_columns(cell)));
        if (i < columns->count)
            text_colour(out, DIM);
        text_add(out, cell);
        if (i < columns->count)
            text_colour(out, PLAIN);
        if (is_last)
            text_end_line(out);
        free(cell);
    }
    free(widths);
    ARRAY_FREE(columns->cells);
}
