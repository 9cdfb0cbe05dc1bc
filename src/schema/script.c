#include "schema/script.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/list.h"

static struct statement split_line(char *line, const char *file, unsigned number)
{
    struct statement statement = {.file = file, .line = number};
    line[strcspn(line, "#")] = '\0';
    char *rest;
    for (char *word = strtok_r(line, " \t\r", &rest); word; word = strtok_r(NULL, " \t\r", &rest)) {
        if (word_option(word, "only"))
            statement.only = word_option(word, "only");
        else
            ARRAY_PUSH(statement.words, (struct word){.text = word});
    }
    return statement;
}

bool script_add(struct script *script, const char *file, const char *text, struct error *error)
{
    char *rest = memory_string(text);
    ARRAY_PUSH(script->texts, rest);
    /* Views print a schema's names as they are, and a recording brings its own schemas. */
    for (char *at = rest; *at; at++)
        if (*at == '"' || *at == '\\' || *at > '~' || (*at < ' ' && !strchr("\n\r\t", *at)))
            *at = '?';
    for (unsigned number = 1; rest; number++) {
        char *line = strsep(&rest, "\n");
        bool indented = *line == ' ' || *line == '\t';
        struct statement statement = split_line(line, file, number);
        if (!statement.words.count)
            continue;
        if (!indented) {
            ARRAY_PUSH(script->statements, statement);
        } else if (script->statements.count) {
            ARRAY_PUSH(ARRAY_LAST(script->statements).body, statement);
        } else {
            ARRAY_FREE(statement.words);
            return statement_error(&statement, error, "an indented line belongs to nothing");
        }
    }
    return true;
}

bool script_add_file(struct script *script, const char *path, struct error *error)
{
    char *text = file_read(path, SCRIPT_SIZE_LIMIT, NULL, error);
    if (!text)
        return false;
    char *name = memory_string(path);
    ARRAY_PUSH(script->texts, name);
    bool added = script_add(script, name, text, error);
    free(text);
    return added;
}

void script_free(struct script *script)
{
    ARRAY_EACH(statement, script->statements) {
        ARRAY_EACH(line, statement->body)
            ARRAY_FREE(line->words);
        ARRAY_FREE(statement->body);
        ARRAY_FREE(statement->words);
    }
    ARRAY_FREE(script->statements);
    ARRAY_EACH(text, script->texts)
        free(*text);
    ARRAY_FREE(script->texts);
}

struct statement *script_find(const struct script *script, const char *keyword)
{
    ARRAY_EACH(statement, script->statements)
        if (statement_is(statement, keyword))
            return statement;
    return NULL;
}

const char *statement_word(const struct statement *statement, size_t index)
{
    return index < statement->words.count ? statement->words.items[index].text : "";
}

bool statement_is(const struct statement *statement, const char *keyword)
{
    return strcmp(statement_word(statement, 0), keyword) == 0;
}

bool statement_in_version(const struct statement *statement, const char *version)
{
    return !statement->only || list_contains(statement->only, ',', version);
}

const char *word_option(const char *word, const char *key)
{
    size_t length = strlen(key);
    return strncmp(word, key, length) == 0 && word[length] == '=' ? word + length + 1 : NULL;
}

const char *statement_option(const struct statement *statement, const char *key)
{
    ARRAY_EACH(word, statement->words)
        if (word_option(word->text, key))
            return word_option(word->text, key);
    return NULL;
}

bool statement_has_word(const struct statement *statement, const char *word)
{
    ARRAY_EACH(own, statement->words)
        if (strcmp(own->text, word) == 0)
            return true;
    return false;
}

/* fnmatch is slow. Most names differ before a pattern's first wildcard, or lack what follows it. */
static bool pattern_matches(const char *pattern, const char *name)
{
    for (; *pattern && *pattern == *name; name++)
        pattern++;
    if (*pattern == '*' && !pattern[1])
        return true;
    if (*pattern == '*' && !memmem(name, strlen(name), pattern + 1, strcspn(pattern + 1, "*?[")))
        return false;
    if (*pattern == '*' || *pattern == '?' || *pattern == '[')
        return fnmatch(pattern, name, 0) == 0;
    return *pattern == *name;
}

bool statement_matches(struct statement *statement, const char *name)
{
    bool matched = false;
    for (size_t i = 1; i < statement->words.count; i++) {
        struct word *pattern = &statement->words.items[i];
        if (pattern_matches(pattern->text, name))
            matched = pattern->used = true;
    }
    return matched;
}

bool statement_error(const struct statement *statement, struct error *error, const char *format,
                     ...)
{
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return error_set(error, "%s:%u: %s", statement->file, statement->line, cause);
}
