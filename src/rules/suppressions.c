#include "rules/suppressions.h"

#include <fnmatch.h>
#include <strings.h>

#include "base/embed.h"
#include "base/file.h"
#include "rules/rule.h"

EMBED_TEXT(default_suppressions, "share/default-suppressions.txt");

static const char *const keys[PATTERN_KINDS] = {"function", "file", "module", "caller"};
static const char blanks[] = " \t\r";

/* Cuts the next word out of `*line`, without its quotes. NULL at the end or at a comment. */
static char *next_word(char **line, bool *is_unclosed)
{
    char *word = *line + strspn(*line, blanks), *from = word, *to = word, quote = 0;
    if (!*word || *word == '#')
        return NULL;
    for (; *from && (quote || !strchr(blanks, *from)); from++) {
        if (*from == quote || (!quote && (*from == '"' || *from == '\'')))
            quote = quote ? '\0' : *from;
        else
            *to++ = *from;
    }
    *is_unclosed = quote;
    *line = *from ? from + 1 : from;
    *to = '\0';
    return word;
}

static bool add_pattern(struct suppression *suppression, char *word, struct error *error)
{
    char *pattern = strchr(word, '=');
    for (int kind = 0; pattern && kind < PATTERN_KINDS; kind++) {
        if (strlen(keys[kind]) != (size_t)(pattern - word) ||
            strncasecmp(word, keys[kind], pattern - word) != 0)
            continue;
        if (!pattern[1] || suppression->patterns[kind])
            return error_set(error, pattern[1] ? "%s= is given twice" : "%s= lacks its pattern",
                             keys[kind]);
        suppression->patterns[kind] = memory_string(pattern + 1);
        return true;
    }
    return error_set(
        error,
        "'%.100s' is none of function=PATTERN, file=PATTERN, module=PATTERN and caller=PATTERN",
        word);
}

static bool add_line(struct suppressions *suppressions, char *line, struct error *error)
{
    bool is_unclosed = false;
    char *word = next_word(&line, &is_unclosed);
    if (!word)
        return true;
    struct suppression suppression = {0};
    if (strcmp(word, "*") != 0 && !(suppression.rule = rule_find(word, error)))
        return false;
    ARRAY_PUSH(suppressions->lines, suppression);
    while (!is_unclosed && (word = next_word(&line, &is_unclosed)))
        if (!is_unclosed && !add_pattern(&ARRAY_LAST(suppressions->lines), word, error))
            return false;
    return !is_unclosed || error_set(error, "a quote is not closed");
}

/* Frees the text, which may be NULL. */
static bool add_text(struct suppressions *suppressions, const char *path, char *text,
                     struct error *error)
{
    char *rest = text;
    bool loaded = text;
    for (unsigned number = 1; loaded && rest; number++) {
        struct error cause;
        if (!add_line(suppressions, strsep(&rest, "\n"), &cause))
            loaded = error_set(error, "%s:%u: %s", path, number, cause.message);
    }
    free(text);
    return loaded;
}

bool suppressions_load(struct suppressions *suppressions, const char *path, struct error *error)
{
    enum { FILE_LIMIT = 16 << 20 };
    return add_text(suppressions, path, file_read_text(path, FILE_LIMIT, error), error);
}

void suppressions_load_defaults(struct suppressions *suppressions)
{
    struct error none;
    add_text(suppressions, "", memory_string(default_suppressions), &none);
}

void suppressions_free(struct suppressions *suppressions)
{
    ARRAY_EACH(line, suppressions->lines)
        for (int kind = 0; kind < PATTERN_KINDS; kind++)
            free(line->patterns[kind]);
    ARRAY_FREE(suppressions->lines);
}

/* A path also matches by any of its tails, so `src/app.c` holds wherever the tree is built. */
static bool matches(const char *pattern, const char *name, bool is_path)
{
    if (!pattern)
        return true;
    for (; name; name = is_path && strchr(name, '/') ? strchr(name, '/') + 1 : NULL)
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}

static bool matches_frame(char *const *patterns, const struct frame *frame)
{
    return matches(patterns[PATTERN_FUNCTION], frame->function, false) &&
           matches(patterns[PATTERN_FILE], frame->file, true) &&
           matches(patterns[PATTERN_MODULE], frame->module_path, true);
}

static bool matches_caller(const char *pattern, const struct frame *caller)
{
    const char *module = !caller                           ? NULL
                         : pattern && strchr(pattern, '/') ? caller->module_path
                                                           : caller->module;
    return !pattern || (module && fnmatch(pattern, module, FNM_EXTMATCH) == 0);
}

bool suppressions_match(const struct suppressions *suppressions, const struct finding *finding)
{
    /* The call itself counts as the innermost frame, so a finding without a stack can be named. */
    const struct frame call = {.function = finding->function->name},
                       written = {.function = finding->place->front_call};
    ARRAY_EACH(line, suppressions->lines) {
        if ((line->rule && line->rule != finding->rule) ||
            !matches_caller(line->patterns[PATTERN_CALLER], finding->place->caller_frame))
            continue;
        if (matches_frame(line->patterns, &call) || matches_frame(line->patterns, &written))
            return true;
        ARRAY_EACH(frame, finding->place->frames)
            if (matches_frame(line->patterns, frame))
                return true;
    }
    return false;
}

static void text_pattern(struct text *text, int kind, const char *name)
{
    const char *quote = strpbrk(name, " '") ? "\"" : "";
    text_format(text, " %s=%s", keys[kind], quote);
    for (; *name; name++) {
        if (strchr("*?[\\", *name))
            text_char(text, '\\');
        text_char(text,
                  *name == '"' || (unsigned char)*name < ' ' || *name == '\177' ? '?' : *name);
    }
    text_add(text, quote);
}

void text_suppression(struct text *text, const struct finding *finding)
{
    const struct frame *frame = finding->place->location;
    text_add(text, finding->rule->id);
    if (!frame || frame->function || (!frame->file && !frame->module))
        text_pattern(text, PATTERN_FUNCTION,
                     frame && frame->function ? frame->function : finding->function->name);
    if (frame && frame->file)
        text_pattern(text, PATTERN_FILE, basename(frame->file));
    else if (frame && frame->module)
        text_pattern(text, PATTERN_MODULE, frame->module);
    text_end_line(text);
}
