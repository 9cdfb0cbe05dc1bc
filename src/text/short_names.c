#include "text/short_names.h"

#include <ctype.h>

#include "base/array.h"
#include "text/text.h"

enum { NAME_LIMIT = 60, WORD_LIMIT = 32, DEPTH_LIMIT = 8, ADDED_WORDS = 2 };

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || (character & 0x80);
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (is_in_word(at[length]))
        length++;
    return length;
}

static bool skip(const char **at, const char *start)
{
    bool is_there = strncmp(*at, start, strlen(start)) == 0;
    *at += is_there ? strlen(start) : 0;
    return is_there;
}

static const char *past_group(const char *at, char open, char close)
{
    size_t depth = 0;
    do
        depth += (*at == open) - (*at == close);
    while (*++at && depth);
    return at;
}

/* What stands before a lambda is the function that holds it, and is all that names it. */
static const char *add_word(struct text *text, const char *at)
{
    size_t length = word_length(at);
    if (strncmp(at + length, "::", 2) == 0 && (is_in_word(at[length + 2]) || at[length + 2] == '('))
        return at + length + 2;
    text_bytes(text, at, length);
    return at + length;
}

static char *tidy(const char *at, size_t levels)
{
    struct text text = {0};
    for (size_t depth = 0; *at;) {
        if (skip(&at, "::operator()") && *at == '<') { /* of a generic lambda */
            at = past_group(at, '<', '>');
        } else if (skip(&at, "operator ")) { /* its space follows no return type */
            text_add(&text, "operator ");
        } else if (!*at || skip(&at, "(anonymous namespace)::") || skip(&at, "::operator")) {
            continue;
        } else if (*at == ' ' && !depth && (is_in_word(at[1]) || at[1] == '(')) {
            text.size = 0; /* that was the return type */
            at++;
        } else if (*at == '(') {
            at = past_group(at, '(', ')');
            skip(&at, " const");
        } else if (*at == '<' && depth == levels) {
            at = past_group(at, '<', '>');
            text_add(&text, "<>");
        } else if (is_in_word(*at)) {
            at = add_word(&text, at);
        } else {
            at += at[0] == ' ' && at[1] == '>';
            depth += (*at == '<') - (*at == '>' && depth);
            text_char(&text, *at++);
        }
    }
    return text_take(&text);
}

/* Not in the middle of a character. */
static int cut_length(const char *string, size_t length, size_t limit)
{
    while (length > limit || (length && (string[length] & 0xc0) == 0x80))
        length = length > limit ? limit : length - 1;
    return (int)length;
}

/* A SYCL runtime wraps a kernel in a class of its own to round its range up. */
static char *unwrapped(const char *name)
{
    const char *at = name;
    if (skip(&at, "sycl::_V1::detail::RoundedRangeKernel<") && strchr(at, '<')) {
        at = past_group(strchr(at, '<'), '<', '>'); /* the type of its index, then its dimensions */
        at += strspn(at, ", 123");
    } else if (!skip(&at, "sycl::_V1::detail::__pf_kernel_wrapper<")) {
        return memory_string(name);
    }
    size_t length = strlen(at);
    while (length && at[--length] != '>')
        continue;
    return length ? memory_copy(at, length - (at[length - 1] == ' ')) : memory_string(name);
}

static char *shorten(const char *name)
{
    if (strlen(name) <= NAME_LIMIT && !strchr(name, '('))
        return memory_string(name);
    char *tidied = NULL;
    for (size_t levels = DEPTH_LIMIT; levels && (!tidied || strlen(tidied) > NAME_LIMIT);
         levels--) {
        free(tidied);
        tidied = tidy(name, levels);
    }
    const char *whole = *tidied ? tidied : name;
    int length = cut_length(whole, strlen(whole), NAME_LIMIT);
    char *shortened = memory_format("%.*s%s", length, whole, whole[length] ? "..." : "");
    free(tidied);
    return shortened;
}

char *short_name(const char *name)
{
    char *inner = unwrapped(name), *shortened = shorten(inner);
    free(inner);
    return shortened;
}

struct naming {
    const char *name;
    char **shortened;
};

static int compare_namings(const void *first, const void *second)
{
    const struct naming *a = first, *b = second;
    int order = strcmp(*a->shortened, *b->shortened);
    return order ? order : strcmp(a->name, b->name);
}

static size_t shared_start(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

static void replace(char **string, char *new)
{
    free(*string);
    *string = new;
}

/* Adds the first word in which it differs from the others. They are in order of name. */
static void add_difference(const struct naming *group, size_t count, size_t index)
{
    const char *name = group[index].name;
    size_t shared = shared_start(group[0].name, group[count - 1].name);
    const char *word = name + shared;
    while (word > name && is_in_word(*word) && is_in_word(word[-1]) &&
           name + shared - word < WORD_LIMIT / 2)
        word--;
    while (*word && !is_in_word(*word))
        word++;
    while (strncmp(word + word_length(word), "::", 2) == 0)
        word += word_length(word) + 2;
    if (word_length(word))
        replace(group[index].shortened,
                memory_format("%s [%.*s]", *group[index].shortened,
                              cut_length(word, word_length(word), WORD_LIMIT), word));
}

static void add_number(const struct naming *group, size_t count, size_t index)
{
    (void)count;
    size_t number = 1;
    for (size_t i = 1; i <= index; i++)
        number += strcmp(group[i - 1].name, group[i].name) != 0;
    replace(group[index].shortened, memory_format("%s #%zu", *group[index].shortened, number));
}

/* False if all differ already. */
static bool tell_apart(struct naming *namings, size_t count,
                       void (*mark)(const struct naming *group, size_t count, size_t index))
{
    bool has_marked = false;
    qsort(namings, count, sizeof *namings, compare_namings);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(*namings[first].shortened, *namings[end].shortened) == 0)
            end++;
        if (strcmp(namings[first].name, namings[end - 1].name) == 0)
            continue;
        for (size_t i = 0; i < end - first; i++)
            mark(namings + first, end - first, i);
        has_marked = true;
    }
    return has_marked;
}

void short_names(const char *const *names, size_t count, char **shortened)
{
    struct naming *namings = memory_zeroed(count + 1, sizeof *namings);
    for (size_t i = 0; i < count; i++) {
        shortened[i] = short_name(names[i]);
        namings[i] = (struct naming){names[i], &shortened[i]};
    }
    for (size_t words = 0;
         tell_apart(namings, count, words < ADDED_WORDS ? add_difference : add_number);)
        words++;
    free(namings);
}
