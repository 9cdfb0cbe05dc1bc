#include "views/omissions.h"

#include "text/escape.h"
#include "views/completeness.h"

void json_write_omissions(struct text *out, const struct recording *recording)
{
    if (recording_dropped_calls(recording))
        text_format(out, " \"dropped_calls\": %lu,\n", recording_dropped_calls(recording));
    if (!recording->filter)
        return;
    text_add(out, " \"filter\": {\"options\": ");
    text_json(out, recording->filter);
    text_format(out, ", \"chosen_calls\": %lu},\n", recording->chosen_calls);
}
