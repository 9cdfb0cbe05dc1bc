#include "text/phrase.h"

#include "base/memory.h"

struct phrase *phrase_take(struct text *text)
{
    struct phrase *phrase = memory_zeroed(1, sizeof *phrase + text->size + PHRASE_BLOCK);
    if ((phrase->size = text->size))
        memcpy(phrase->bytes, text->data, text->size);
    text_free(text);
    return phrase;
}
