#include "symbols/frame_filter.h"

#include <assert.h>
#include <fnmatch.h>
#include <string.h>

#include "base/array.h"
#include "base/embed.h"

EMBED_TEXT(frame_filter_shipped_list, "share/skip-frames.txt");

/* What a shipped pattern is tried against, in order of precedence. */
enum field { FIELD_MODULE, FIELD_FILE, FIELD_FUNCTION, FIELD_SYMBOL, FIELD_COUNT };

static const char *const field_words[] = {
    [FIELD_MODULE] = "module",
    [FIELD_FILE] = "file",
    [FIELD_FUNCTION] = "function",
    [FIELD_SYMBOL] = "symbol",
};

static const char *const owner_headings[] = {
    [FRAME_USER] = "[user]",       [FRAME_SYSTEM] = "[system]", [FRAME_RUNTIME] = "[runtime]",
    [FRAME_WRAPPER] = "[wrapper]", [FRAME_FRONT] = "[front]",   [FRAME_POOL] = "[pool]",
};

struct pattern {
    char *text;
    enum frame_owner owner;
};

struct pattern_list {
    ARRAY(struct pattern) patterns;
};

struct frame_filter {
    struct pattern_list shipped[FIELD_COUNT], skipped, owned;
};

static void add_pattern(struct pattern_list *list, const char *text, enum frame_owner owner)
{
    ARRAY_PUSH(list->patterns, (struct pattern){memory_string(text), owner});
}

static void free_patterns(struct pattern_list *list)
{
    ARRAY_EACH(pattern, list->patterns)
        free(pattern->text);
    ARRAY_FREE(list->patterns);
}

/* The list is part of the program, so a word that is not known is a bug. */
static size_t index_of(const char *word, const char *const *words, size_t count)
{
    size_t index = 0;
    while (index < count && strcmp(words[index], word) != 0)
        index++;
    assert(index < count);
    return index < count ? index : 0;
}

static void read_line(struct frame_filter *filter, char *line, enum frame_owner *owner)
{
    char *rest;
    const char *word = strtok_r(line, " ", &rest);
    if (!word || word[0] == '#')
        return;
    if (word[0] == '[') {
        *owner = index_of(word, owner_headings, COUNT_OF(owner_headings));
        return;
    }
    struct pattern_list *list = &filter->shipped[index_of(word, field_words, FIELD_COUNT)];
    while ((word = strtok_r(NULL, " ", &rest)))
        add_pattern(list, word, *owner);
}

struct frame_filter *frame_filter_new(void)
{
    struct frame_filter *filter = NEW(struct frame_filter);
    enum frame_owner owner = FRAME_USER;
    char *text = memory_string(frame_filter_shipped_list);
    for (char *rest = text; rest;)
        read_line(filter, strsep(&rest, "\n"), &owner);
    free(text);
    return filter;
}

void frame_filter_free(struct frame_filter *filter)
{
    if (!filter)
        return;
    for (size_t i = 0; i < FIELD_COUNT; i++)
        free_patterns(&filter->shipped[i]);
    free_patterns(&filter->skipped);
    free_patterns(&filter->owned);
    free(filter);
}

void frame_filter_skip(struct frame_filter *filter, const char *pattern)
{
    add_pattern(&filter->skipped, pattern, FRAME_WRAPPER);
}

void frame_filter_own(struct frame_filter *filter, const char *pattern)
{
    add_pattern(&filter->owned, pattern, FRAME_USER);
}

bool frame_filter_is_shipped(const struct frame_filter *filter)
{
    return !filter->skipped.patterns.count && !filter->owned.patterns.count;
}

static bool any_matches_anywhere(const struct pattern_list *list, const struct frame *frame)
{
    const char *texts[] = {frame->function, frame->file, frame->file ? basename(frame->file) : NULL,
                           frame->module, frame->module_path};
    ARRAY_EACH(pattern, list->patterns) {
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            if (texts[i] && fnmatch(pattern->text, texts[i], 0) == 0)
                return true;
        }
    }
    return false;
}

/* NULL if the frame has nothing that such a pattern applies to. */
static const char *text_for(const struct frame *frame, enum field field, const char *pattern)
{
    bool whole_path = strchr(pattern, '/');
    if (field == FIELD_MODULE)
        return whole_path ? frame->module_path : frame->module;
    if (field == FIELD_FILE)
        return whole_path || !frame->file ? frame->file : basename(frame->file);
    return field == FIELD_FUNCTION || !frame->file ? frame->function : NULL;
}

static enum frame_owner shipped_owner(const struct frame_filter *filter, const struct frame *frame)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        ARRAY_EACH(pattern, filter->shipped[field].patterns) {
            const char *text = text_for(frame, field, pattern->text);
            if (text && fnmatch(pattern->text, text, FNM_EXTMATCH) == 0)
                return pattern->owner;
        }
    }
    return FRAME_USER;
}

enum frame_owner frame_filter_owner(const struct frame_filter *filter, const struct frame *frame)
{
    if (any_matches_anywhere(&filter->owned, frame))
        return FRAME_USER;
    enum frame_owner owner = shipped_owner(filter, frame);
    if (owner == FRAME_USER && any_matches_anywhere(&filter->skipped, frame))
        return FRAME_WRAPPER;
    return owner;
}
