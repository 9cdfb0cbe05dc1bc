#include "text/text.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"

struct text text_to_file(int file)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool is_plain = (refusal && *refusal) || (terminal && strcmp(terminal, "dumb") == 0);
    return (struct text){.has_file = true, .file = file, .has_colour = !is_plain && isatty(file)};
}

void text_flush(struct text *text)
{
    for (size_t done = 0; done < text->size && !text->write_errno;) {
        ssize_t written = write(text->file, text->data + done, text->size - done);
        if (written >= 0)
            done += written;
        else if (errno == EAGAIN) /* the program shares the descriptor, and may unblock it */
            poll(&(struct pollfd){text->file, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            text->write_errno = errno;
    }
    text->size = 0;
}

void text_free(struct text *text)
{
    if (text->has_file)
        text_flush(text);
    free(text->data);
    text->data = NULL;
    text->size = text->capacity = 0;
}

char *text_take(struct text *text)
{
    text_char(text, '\0');
    char *string = text->data;
    *text = (struct text){0};
    return string;
}

void text_grow(struct text *text, size_t more)
{
    text->capacity = 2 * (text->size + more) + 64;
    text->data = memory_resize(text->data, text->capacity, 1);
}

void text_format(struct text *text, const char *format, ...)
{
    char *string;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    if (length < 0)
        memory_exhausted();
    text_bytes(text, string, length);
    free(string);
}

void text_spaces(struct text *text, size_t count)
{
    while (count--)
        text_char(text, ' ');
}

void text_switch_colour(struct text *text, enum colour colour)
{
    static const char *const codes[] = {
        [PLAIN] = "\033[0m",     [BOLD] = "\033[1m",   [DIM] = "\033[2m",     [RED] = "\033[1;31m",
        [YELLOW] = "\033[1;33m", [GREEN] = "\033[32m", [BLUE] = "\033[1;34m", [CYAN] = "\033[36m",
    };
    text_add(text, codes[colour]);
}
