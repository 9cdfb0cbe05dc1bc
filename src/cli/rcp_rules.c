#include "cli/rcp_rules.h"

#include <strings.h>

#include "base/file.h"
#include "base/nearest.h"
#include "rules/rule.h"

#define PREFIX "APITrace.APIRules."

static const struct {
    const char *theirs, *ours;
} counterparts[] = {
    {"RefTracker", "memory-leak,object-leak,double-free"},
    {"RetCodeAnalyzer", "failed-call"},
    {"DeprecatedFunctionAnalyzer", "deprecated-call"},
    {"BlockingWrite", "blocking-transfer"},
    {"BadWorkGroupSize", "work-size"},
    {"DataTransferAnalyzer", "slow-memory"},
    {"SyncAnalyzer", "redundant-sync"},
    {"HSARetCodeAnalyzer", ""},
    {"HSARefTracker", ""},
    {"CLAPIRules", ""},
};

static bool read_line(char *line, uint64_t *disabled, struct error *error)
{
    char *rest, *name = strtok_r(line, "= \t", &rest);
    /* The file may have other settings too. */
    if (!name || strncasecmp(name, PREFIX, strlen(PREFIX)) != 0)
        return true;
    const char *value = strtok_r(NULL, "= \t", &rest);
    if (!value || strtok_r(NULL, " \t", &rest) ||
        (strcasecmp(value, "True") != 0 && strcasecmp(value, "False") != 0))
        return error_set(error, "a line should be " PREFIX "NAME=True or False");
    struct nearest nearest = {.typed = name + strlen(PREFIX)};
    for (size_t i = 0; i < COUNT_OF(counterparts); i++) {
        nearest_offer(&nearest, counterparts[i].theirs);
        if (strcasecmp(counterparts[i].theirs, nearest.typed) == 0) {
            uint64_t ours = rules_named(counterparts[i].ours);
            *disabled = strcasecmp(value, "True") == 0 ? *disabled & ~ours : *disabled | ours;
            return true;
        }
    }
    return error_set(error, "RCP has no rule '%.100s'; the nearest is '%s'", nearest.typed,
                     nearest.word);
}

bool rcp_rules_load(const char *path, uint64_t *disabled, struct error *error)
{
    enum { FILE_LIMIT = 1 << 20 };
    char *text = file_read_text(path, FILE_LIMIT, error), *rest = text;
    bool is_read = text;
    struct error cause;
    for (unsigned number = 1; is_read && rest; number++)
        is_read = read_line(strsep(&rest, "\n"), disabled, &cause) ||
                  error_set(error, "%s:%u: %s", path, number, cause.message);
    free(text);
    return is_read;
}
