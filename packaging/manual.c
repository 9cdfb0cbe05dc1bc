/* Copies a template of this folder, with each @mark@ filled in. */
#include "manual.h"

#include <stdio.h>

#include "base/file.h"

enum { TEMPLATE_LIMIT = 1 << 20 };

static void print_version(struct text *out)
{
    text_add(out, XPUTRACE_VERSION);
}

static const struct insert {
    const char *mark;
    void (*print)(struct text *out);
} inserts[] = {
    {"@version@", print_version},
    {"@man-commands@\n", man_print_commands},
    {"@man-options@\n", man_print_options},
    {"@man-rules@\n", man_print_rules},
    {"@bash-table@\n", bash_print_table},
    {"@zsh-commands@\n", zsh_print_commands},
    {"@zsh-arguments@\n", zsh_print_arguments},
};

static const struct insert *insert_at(const char *at)
{
    for (size_t i = 0; i < COUNT_OF(inserts); i++)
        if (strncmp(at, inserts[i].mark, strlen(inserts[i].mark)) == 0)
            return &inserts[i];
    return NULL;
}

static void fill_in(struct text *out, const char *at)
{
    while (*at) {
        const struct insert *insert = insert_at(at);
        if (insert)
            insert->print(out);
        else
            text_char(out, *at);
        at += insert ? strlen(insert->mark) : 1;
    }
}

static bool write_file(const char *path, const struct text *text, struct error *error)
{
    FILE *file = fopen(path, "w");
    bool is_written = file && fwrite(text->data, 1, text->size, file) == text->size;
    return (file && fclose(file) == 0 && is_written) ||
           error_from_errno(error, "cannot write %s", path);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: manual TEMPLATE OUTPUT\n", stderr);
        return EXIT_FAILURE;
    }
    struct error error;
    struct text out = {0};
    char *template = file_read_text(argv[1], TEMPLATE_LIMIT, &error);
    if (template)
        fill_in(&out, template);
    bool is_done = template && write_file(argv[2], &out, &error);
    if (!is_done)
        fprintf(stderr, "manual: %s\n", error.message);
    text_free(&out);
    free(template);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}
