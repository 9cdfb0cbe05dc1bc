/* Text that is written again and again, such as a function's name with the punctuation round it. It
 * is made once, and padded, so that it is copied in whole blocks with no call. */
#ifndef TEXT_PHRASE_H
#define TEXT_PHRASE_H

#include "text/text.h"

enum { PHRASE_BLOCK = 32 };

struct phrase {
    size_t size;
    char bytes[]; /* a NUL follows them */
};

/* Takes over a text in memory, and leaves it empty. The caller frees the phrase. */
struct phrase *phrase_take(struct text *text);

static inline void text_phrase(struct text *text, const struct phrase *phrase)
{
    size_t size = phrase->size;
    char *at = text_room(text, size + PHRASE_BLOCK);
    text->size += size;
    memcpy(at, phrase->bytes, PHRASE_BLOCK);
    for (size_t done = PHRASE_BLOCK; done < size; done += PHRASE_BLOCK)
        memcpy(at + done, phrase->bytes + done, PHRASE_BLOCK);
}

#endif
