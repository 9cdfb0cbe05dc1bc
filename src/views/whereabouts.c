#include "views/whereabouts.h"

#include "text/escape.h"

bool process_has_whereabouts(const struct process *process)
{
    const struct launch_page *own = &process->launch->page;
    if (own->rank >= 0)
        return true;
    ARRAY_EACH(launch, process->recording->launches)
        if (strcmp((*launch)->page.host, own->host) != 0)
            return true;
    return false;
}

void text_whereabouts(struct text *text, const struct process *process)
{
    const struct launch_page *launch = &process->launch->page;
    if (launch->rank >= 0) {
        text_format(text, "rank %d", launch->rank);
    } else {
        text_add(text, "host ");
        text_safe(text, launch->host);
    }
}
