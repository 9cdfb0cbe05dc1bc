#include "recorder/python/stack.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/hash.h"
#include "recorder/modules.h"
#include "recorder/python/walk.h"
#include "recorder/table.h"
#include "recorder/utf8.h"

/* Mapped for each new stack, since threads may have small stacks of their own. */
struct workspace {
    struct table_python_stack stack;
    char text[PATH_MAX], folder[PATH_MAX], path[2 * PATH_MAX];
};

/* Where the program was started, even if it has left by the time that the recorder is loaded. */
static char first_folder[PATH_MAX];

__attribute__((constructor)) static void note_first_folder(void)
{
    const char *folder = getenv("PWD");
    snprintf(first_folder, sizeof first_folder, "%s", folder ? folder : "");
}

static uint64_t hash_string(uint64_t seed, const struct python_string *string)
{
    return hash_bytes(seed, string->data, string->length * string->width);
}

static uint64_t hash_code(const struct python_walk *walk, const struct python_frame *frame)
{
    struct python_code code;
    if (!walk_read_code(walk, frame, &code))
        return 0;
    size_t head = code.lines.size < LINE_TABLE_HEAD ? code.lines.size : LINE_TABLE_HEAD;
    uint64_t lines =
        hash_bytes(code.lines.size << 32 | code.lines.first_line, code.lines.bytes, head);
    return hash_mix(hash_mix(lines, hash_string(0, &code.file)), hash_string(0, &code.name));
}

/* New code takes the addresses of code that was freed. So code is known by its version too, or,
 * at several times the cost, by its contents. Versions begin again when an interpreter is started
 * anew, which the contents of the outermost frame show. */
static uint64_t hash_frames(struct python_walk walk, uint32_t native)
{
    uint64_t hash = hash_bytes(TABLE_PYTHON_STACK, &native, sizeof native);
    struct python_frame frame = {0};
    for (size_t depth = 0; depth < PYTHON_DEPTH_LIMIT && walk_next(&walk, &frame); depth++) {
        uint64_t code = frame.version ? hash_mix(hash_mix(0, frame.code), frame.version)
                                      : hash_code(&walk, &frame);
        hash = hash_mix(hash, code + (frame.offset << 16 | frame.evaluation));
    }
    return frame.version ? hash_mix(hash, hash_code(&walk, &frame)) : hash;
}

/* Python keeps each byte of a path that is not UTF-8 as a lone surrogate. */
static const char *encode(struct workspace *space, const struct python_string *string)
{
    char *end = space->text;
    for (size_t i = 0; i < string->length && end + UTF8_LONGEST < space->text + PATH_MAX; i++) {
        uint32_t point = string->width == 1   ? ((const uint8_t *)string->data)[i]
                         : string->width == 2 ? ((const uint16_t *)string->data)[i]
                                              : ((const uint32_t *)string->data)[i];
        if (point >= 0xdc80 && point <= 0xdcff)
            *end++ = (char)(point & 0xff);
        else
            end = utf8_append(end, point);
    }
    *end = '\0';
    return space->text;
}

/* Nothing says what a relative name was relative to, so it is looked for. */
static const char *full_path(struct workspace *space, const char *name)
{
    if (name[0] == '/' || name[0] == '<' || !name[0])
        return name;
    const char *folders[] = {getcwd(space->folder, sizeof space->folder), first_folder};
    for (size_t i = 0; i < sizeof folders / sizeof folders[0]; i++) {
        if (!folders[i] || folders[i][0] != '/')
            continue;
        snprintf(space->path, sizeof space->path, "%s/%s", folders[i], name);
        if (access(space->path, F_OK) == 0)
            return space->path;
    }
    return name;
}

static uint32_t store(struct workspace *space, const struct interpreter *python,
                      struct python_walk walk, uint32_t native)
{
    struct table_python_stack *stack = &space->stack;
    stack->native = native;
    stack->interpreter = (uintptr_t)python->this_thread;
    /* Its module must be in the table even if the native stack was cut before it. */
    modules_note(&stack->interpreter, 1);
    size_t depth = 0;
    struct python_frame frame;
    struct python_code code;
    while (depth < PYTHON_DEPTH_LIMIT && walk_next(&walk, &frame) &&
           walk_read_code(&walk, &frame, &code)) {
        struct table_python_frame *stored = &stack->frames[depth++];
        stored->file = table_string(full_path(space, encode(space, &code.file)));
        stored->function = table_string(encode(space, &code.name));
        stored->line = walk_line(&walk, &code, frame.offset);
        stored->evaluation = frame.evaluation;
    }
    return table_intern(TABLE_PYTHON_STACK, stack,
                        offsetof(struct table_python_stack, frames) +
                            depth * sizeof stack->frames[0]);
}

uint32_t python_stack(uint32_t native)
{
    const struct interpreter *python = native ? interpreter_get() : NULL;
    if (!python)
        return native;
    struct python_walk walk = walk_begin(python);
    uint64_t hash = hash_frames(walk, native);
    uint32_t number = table_recall(hash);
    if (number)
        return number;
    int saved = errno;
    struct workspace *space = storage_pages(sizeof *space);
    if (space) {
        number = store(space, python, walk, native);
        munmap(space, sizeof *space);
    }
    errno = saved;
    if (number)
        table_remember(hash, number);
    return number ? number : native;
}
