#include "symbols/function_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "symbols/demangle.h"

/* Copies the parts worth keeping of a demangled declaration, from left to right. */
struct shortener {
    const char *at;
    ARRAY(char) name;
    bool in_operator; /* whose name may hold spaces, as "operator unsigned long" does */
};

/* The length of `prefix` if the text starts with it, else 0. */
static size_t match(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
}

static const char *skip_word(const char *at)
{
    while (isalnum((unsigned char)*at) || *at == '_' || *at == '$')
        at++;
    return at;
}

static const char *skip_parentheses(const char *at)
{
    size_t depth = 0;
    do {
        depth += (*at == '(') - (*at == ')');
        at++;
    } while (*at && depth > 0);
    return at;
}

/* From just after the word "operator". In "operator<<<int>" the last '<' opens the arguments. */
static const char *skip_operator_symbol(const char *at)
{
    if (match(at, "()"))
        return at + 2;
    size_t length = strspn(at, "+-*/%^&|~!=<>,[]");
    bool opens_arguments = length > 1 && at[length - 1] == '<' && at[length] != '(';
    return at + length - opens_arguments;
}

/* Arguments may be expressions such as "(N) < (4)", whose signs are not brackets. */
static const char *skip_template_arguments(const char *at)
{
    size_t depth = 0;
    do {
        if (*at == '(') {
            at = skip_parentheses(at);
            at += *at == ' ' ? strspn(at + 1, "<>=") + 1 : 0;
        } else if (match(at, "->")) {
            at += 2;
        } else {
            depth += (*at == '<') - (*at == '>');
            at++;
        }
    } while (*at && depth > 0);
    return at;
}

static const char *skip_parameters(const char *at)
{
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " &&", " &"};
    at = skip_parentheses(at);
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++) {
        const char *after = at + match(at, qualifiers[i]);
        if (skip_word(after) == after)
            at = after;
    }
    return at;
}

/* Past "'lambda2'(int)::operator()<int>" or clang's "$_2::operator()"; NULL if neither is here. */
static const char *skip_lambda(const char *at)
{
    if (match(at, "'lambda") && strchr(at, '('))
        at = skip_parentheses(strchr(at, '('));
    else if (match(at, "$_"))
        at = skip_word(at);
    else
        return NULL;
    at += match(at, "::operator()");
    return *at == '<' ? skip_template_arguments(at) : at;
}

static void append(struct shortener *shortener, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        ARRAY_PUSH(shortener->name, text[i]);
}

static void keep_until(struct shortener *shortener, const char *end)
{
    append(shortener, shortener->at, end - shortener->at);
    shortener->at = end;
}

static void shorten_word(struct shortener *shortener)
{
    const char *at = shortener->at;
    const char *end = skip_word(at);
    if (end != at && end == at + match(at, "operator")) {
        shortener->in_operator = true;
        end = skip_operator_symbol(end);
    }
    keep_until(shortener, end == at ? at + 1 : end);
}

static void shorten_next(struct shortener *shortener)
{
    const char *at = shortener->at;
    const char *after_lambda = skip_lambda(at);
    if (after_lambda) {
        append(shortener, FUNCTION_NAME_LAMBDA, strlen(FUNCTION_NAME_LAMBDA));
        shortener->at = after_lambda;
    } else if (match(at, "(anonymous namespace)")) {
        keep_until(shortener, skip_parentheses(at));
    } else if (match(at, "(*") || match(at, "(&")) { /* the name is inside its return type */
        shortener->at += 2;
    } else if (*at == ')') { /* and this is the rest of that type */
        shortener->at += strlen(at);
    } else if (*at == '(') {
        shortener->at = skip_parameters(at);
        shortener->in_operator = false;
    } else if (*at == '<') {
        keep_until(shortener, skip_template_arguments(at));
    } else if (match(at, "[abi:")) {
        shortener->at = strchrnul(at, ']');
        shortener->at += match(shortener->at, "]");
    } else if (*at == ' ' && !shortener->in_operator) { /* all so far was the return type */
        shortener->name.count = 0;
        shortener->at++;
    } else {
        shorten_word(shortener);
    }
}

bool function_name_is_mangled(const char *symbol)
{
    return symbol && match(symbol, "_Z");
}

char *function_name_from_symbol(const char *symbol)
{
    /* As in "step.constprop.0" and "qsort@@GLIBC_2.2.5". Names that start so are left whole. */
    size_t length = strcspn(symbol, ".@");
    char *bare = memory_copy(symbol, length ? length : strlen(symbol));
    if (!function_name_is_mangled(bare))
        return bare;
    char *declaration = demangle(bare);
    struct shortener shortener = {.at = declaration};
    while (*shortener.at)
        shorten_next(&shortener);
    append(&shortener, "", 1);
    free(declaration);
    free(bare);
    return shortener.name.items;
}
