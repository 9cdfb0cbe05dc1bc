#include "symbols/source_text.h"

#include <string.h>

#include "base/file.h"

enum { FILE_LIMIT = 64 << 20 };

static char *trim(char *line)
{
    for (char *tab = line; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    size_t start = strspn(line, " "), end = strlen(line);
    while (end > start && line[end - 1] == ' ')
        end--;
    return memory_copy(line + start, end - start);
}

void source_text_read(const char *path, const uint64_t *numbers, size_t count, char **texts)
{
    struct error ignored;
    char *text = file_read_text(path, FILE_LIMIT, &ignored), *rest = text, *line = NULL;
    uint64_t number = 0;
    for (size_t i = 0; i < count; i++) {
        while (number < numbers[i] && (line = strsep(&rest, "\n")))
            number++;
        texts[i] = line ? trim(line) : NULL;
    }
    free(text);
}
