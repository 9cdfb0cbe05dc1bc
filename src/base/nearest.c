#include "base/nearest.h"

#include <ctype.h>
#include <string.h>

enum { WORD_LIMIT = 63 };

static size_t edit_distance(const char *a, const char *b)
{
    size_t row[WORD_LIMIT + 1], length = strnlen(b, WORD_LIMIT);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < WORD_LIMIT; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]));
            size_t shorter = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replaced < shorter ? replaced : shorter;
        }
    }
    return row[length];
}

void nearest_offer(struct nearest *nearest, const char *word)
{
    /* A part of a word, such as "leak", is nearer to it than to any short word. */
    size_t distance = strlen(nearest->typed) > 3 && strcasestr(word, nearest->typed)
                          ? 1
                          : edit_distance(nearest->typed, word);
    if (!nearest->word || distance < nearest->distance)
        *nearest = (struct nearest){nearest->typed, word, distance};
}
