/* Damages a trace at random, and reads it under the sanitizers. The seeds are fixed. For a long run
 * by hand, give the first seed and their number. */
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "format/reader.h"
#include "format/value.h"
#include "unit.h"

enum { TEXT_LIMIT = 1 << 16, PIECE_LIMIT = 256 };

static unsigned long first_seed, seed_count = 120;

struct mutant {
    char text[2 * TEXT_LIMIT];
    size_t size;
    unsigned short random[3];
};

static size_t below(struct mutant *mutant, size_t limit)
{
    return limit ? nrand48(mutant->random) % limit : 0;
}

static void replace(struct mutant *mutant, size_t at, size_t old_size, const char *piece,
                    size_t size)
{
    old_size = old_size < mutant->size - at ? old_size : mutant->size - at;
    memmove(mutant->text + at + size, mutant->text + at + old_size, mutant->size - at - old_size);
    memcpy(mutant->text + at, piece, size);
    mutant->size += size - old_size;
}

/* Most damage ends the reading, so half of it only puts another value in a value's place. */
static void mutate(struct mutant *mutant)
{
    static const char *const marks[] = {";",  "\"", "[",  "]",     "{",   "}",  "(",
                                        ")",  ",",  "|",  "=",     " ",   "\n", "\r",
                                        "\\", "/*", "*/", "=====", "\xff"};
    static const char *const values[] = {"0",
                                         "1",
                                         "-1",
                                         "NULL",
                                         "4294967295",
                                         "18446744073709551615",
                                         "2305843009213693951",
                                         "[]",
                                         "[0x1,0x2]",
                                         "[{1,2}]",
                                         "\"\"",
                                         "CL_NO_SUCH",
                                         "CL_INVALID_VALUE",
                                         "0x7f0000003000"};
    size_t at = below(mutant, mutant->size), choice = below(mutant, 10);
    char piece[PIECE_LIMIT];
    if (choice < 5) {
        const char *value = values[below(mutant, COUNT_OF(values))];
        size_t end = at;
        while (at && !strchr(" ;,\n[{", mutant->text[at - 1]))
            at--;
        while (end < mutant->size && !strchr(" ;,\n]}", mutant->text[end]))
            end++;
        replace(mutant, at, end - at, value, strlen(value));
    } else if (choice < 7) {
        const char *mark = marks[below(mutant, COUNT_OF(marks))];
        replace(mutant, at, below(mutant, 2), mark, strlen(mark));
    } else if (choice == 7) {
        replace(mutant, at, below(mutant, 40), "", 0);
    } else if (choice == 8) {
        size_t from = below(mutant, mutant->size - below(mutant, mutant->size));
        size_t size = below(mutant, mutant->size - from) % PIECE_LIMIT;
        memcpy(piece, mutant->text + from, size);
        replace(mutant, at, 0, piece, size);
    } else {
        mutant->size = at;
    }
}

static void walk(const struct value *value)
{
    struct value item;
    for (size_t position = 0; value_next(value, &position, NULL, &item);)
        walk(&item);
}

static void read_calls(struct recording *recording)
{
    struct reader *reader = reader_new(recording, false);
    for (struct event event; (event = reader_next(reader)).kind != EVENT_END;) {
        if (event.kind != EVENT_EXIT && event.kind != EVENT_WHOLE)
            continue;
        assert_true(event.call->has_returned);
        ARRAY_EACH(param, event.call->function->params) {
            struct value value = call_value(event.call, param);
            walk(&value);
        }
    }
    reader_free(reader);
}

/* True if it was read. What is read must have become a sound recording. */
static bool try_mutant(const struct mutant *mutant, const char *path)
{
    struct error error;
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(mutant->text, 1, mutant->size, file), mutant->size);
    assert_int_equal(fclose(file), 0);
    struct recording *recording = recording_open(path, &error);
    if (!recording) {
        if (strncmp(error.message, path, strlen(path)) != 0)
            fail_msg("%s: %s", path, error.message);
        return false;
    }
    read_calls(recording);
    assert_int_equal(recording->processes.count, 1);
    if (recording->processes.items[0]->is_damaged)
        fail_msg("%s: %s", path, ARRAY_LAST(recording->damage));
    recording_close(recording);
    return true;
}

static void damage_is_read_or_refused(void **state)
{
    (void)state;
    static struct mutant mutant;
    struct error error;
    size_t size, read_count = 0;
    char *sound = file_read(TRACES "/mixed.atp", TEXT_LIMIT, &size, &error);
    assert_non_null(sound);
    for (unsigned long seed = first_seed; seed < first_seed + seed_count; seed++) {
        mutant = (struct mutant){.size = size, .random = {seed >> 16, seed, seed * 31}};
        memcpy(mutant.text, sound, size);
        for (size_t left = 1 + below(&mutant, 3); left; left--)
            mutate(&mutant);
        char *path = memory_format("seed-%lu.atp", seed);
        read_count += try_mutant(&mutant, path);
        unlink(path);
        free(path);
    }
    free(sound);
    assert_true(read_count > seed_count / 10 && read_count < seed_count);
}

int main(int count, char **arguments)
{
    if (count == 3) {
        first_seed = strtoul(arguments[1], NULL, 10);
        seed_count = strtoul(arguments[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(damage_is_read_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
