#include "cli/launch/xpti_route.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/launch/libraries.h"

static const char *variable(const char *name)
{
    return getenv(name) ? getenv(name) : "";
}

bool xpti_user_has_framework(void)
{
    const char *dispatcher = variable(XPTI_DISPATCHER), *on = variable(XPTI_SWITCH);
    if (strcmp(on, "0") == 0 || strcmp(on, "false") == 0)
        return false;
    return *dispatcher ? strstr(basename(dispatcher), "xptifw") != NULL
                       : *variable(XPTI_SUBSCRIBERS) != '\0';
}

/* With its NUL; 0 unless it is a whole string such as "xptiMakeEvent". */
static size_t size_of_name(const char *name, const char *end)
{
    const char *at = name + strlen("xpti");
    if (at == end || !isupper((unsigned char)*at))
        return 0;
    while (at < end && isalnum((unsigned char)*at))
        at++;
    return at < end && !*at ? (size_t)(at + 1 - name) : 0;
}

/* What it gives to dlsym is among its constants. */
bool xpti_asks_for_more(const char *library, const char *recorder)
{
    static const char start[] = {'\0', 'x', 'p', 't', 'i'};
    Elf *asker = elf_file_open(library), *own = elf_file_open(recorder);
    struct library_section asked = library_section(asker, ".rodata"),
                           exported = library_section(own, ".dynstr");
    bool lacks = false;
    for (const char *at = asked.start; at && exported.start && !lacks &&
                                       (at = memmem(at, asked.end - at, start, sizeof start));) {
        size_t size = size_of_name(++at, asked.end);
        lacks = size && !memmem(exported.start, exported.end - exported.start, at, size);
    }
    elf_end(asker);
    elf_end(own);
    return lacks;
}
