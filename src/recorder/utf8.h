/* Encodes wide characters whatever the program's locale is. */
#ifndef RECORDER_UTF8_H
#define RECORDER_UTF8_H

#include <stdint.h>

enum { UTF8_LONGEST = 4 };

/* Returns the end of what it wrote. What is no character becomes U+FFFD. */
static inline char *utf8_append(char *out, uint32_t point)
{
    if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
        point = 0xfffd;
    unsigned more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    static const uint8_t leads[UTF8_LONGEST] = {0, 0xc0, 0xe0, 0xf0};
    *out++ = (char)(leads[more] | point >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    return out;
}

#endif
