/* A file for each program's source, and for the options and the log of each of its builds. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "text/escape.h"
#include "views/view.h"

struct programs {
    struct view view;
    struct map processes; /* their numbers */
    struct map builds;    /* how many there were, by a program's stem */
};

static uintptr_t count_up(void **count)
{
    return (uintptr_t)(*count = (void *)((uintptr_t)*count + 1));
}

/* Of numbers alone, so that two runs give the same names. The caller frees it. */
static char *stem_of(const struct programs *programs, const struct action *action,
                     const struct object *program)
{
    const struct process *process = action->call->thread->process;
    char *stem = memory_format("%s/process%lu-%s-%s%lu", programs->view.options.path,
                               (uintptr_t)map_get_number(&programs->processes, (uintptr_t)process),
                               action->space->schema->api, program ? program->noun : "program",
                               program ? program->number : 0);
    /* The API's name comes from the recording. */
    for (char *slash = stem + strlen(programs->view.options.path) + 1;
         (slash = strchr(slash, '/'));)
        *slash = '_';
    return stem;
}

/* Takes over the text. */
static void write_file(struct programs *programs, const char *stem, const char *suffix,
                       struct text *text)
{
    char *path = memory_format("%s%s", stem, suffix);
    text->has_file = true;
    text->file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    text->write_errno = text->file < 0 ? errno : 0;
    text_free(text);
    if (text->file >= 0 && close(text->file) != 0)
        text->write_errno = errno;
    if ((errno = text->write_errno) && !programs->view.failure.message[0])
        error_from_errno(&programs->view.failure, "cannot write %s", path);
    free(path);
}

/* False if the recording has only a part of it. */
static bool add_source(struct text *text, const struct value *source)
{
    struct value piece;
    bool is_whole = !source->is_cut;
    if (source->kind == VALUE_LIST)
        for (size_t position = 0; value_next(source, &position, NULL, &piece);)
            is_whole &= add_source(text, &piece);
    else if (source->kind != VALUE_SCALAR && source->bytes.size)
        text_bytes(text, source->bytes.data, source->bytes.size);
    return is_whole;
}

static bool starts_with(const struct text *text, const char *magic)
{
    return text->size >= strlen(magic) && memcmp(text->data, magic, strlen(magic)) == 0;
}

static const char *suffix_of(const struct text *source)
{
    if (starts_with(source, "\x03\x02\x23\x07"))
        return ".spv";
    if (starts_with(source, "\177ELF"))
        return ".elf";
    if (memchr(source->data, '\0', source->size - 1))
        return ".bin";
    return memmem(source->data, source->size, "\n.target ", strlen("\n.target ")) ? ".ptx" : ".cl";
}

static void write_source(struct programs *programs, const struct action *action,
                         const struct object *program)
{
    const struct effect *creates = function_effect(action->call->function, VERB_CREATES);
    struct value source;
    if (!creates || !operand_value(action->call, creates->operands[KEY_SOURCE], &source))
        return;
    struct text text = {0};
    bool is_whole = add_source(&text, &source);
    if (!text.size)
        return;
    char *stem = stem_of(programs, action, program);
    char *suffix = memory_format("%s%s", is_whole ? "" : ".truncated", suffix_of(&text));
    write_file(programs, stem, suffix, &text);
    free(suffix);
    free(stem);
}

/* A compiler's log keeps its lines and tabs. */
static void add_log(struct text *text, const char *log)
{
    while (*log) {
        size_t length = strcspn(log, "\n\t");
        text_safe_bytes(text, log, length);
        if (*(log += length))
            text_char(text, *log++);
    }
}

static void write_build(struct programs *programs, const struct action *action,
                        const struct effect *builds)
{
    char *program = stem_of(programs, action, action_object(action, builds->subject));
    char *stem = memory_format("%s.build%lu", program,
                               count_up(map_slot_string(&programs->builds, program)));
    char *options = operand_string(action->call, builds->operands[KEY_OPTIONS]);
    struct text text = {0};
    text_safe(&text, options ? options : "");
    text_char(&text, '\n');
    write_file(programs, stem, ".options", &text);
    text = (struct text){0};
    add_log(&text, action->build_log ? action->build_log : "");
    write_file(programs, stem, action->call->failed ? ".failed.log" : ".log", &text);
    free(options);
    free(stem);
    free(program);
}

static void after(struct observer *observer, const struct action *action)
{
    struct programs *programs = (struct programs *)observer;
    const struct call *call = action->call;
    /* A higher API's program is written once, unless the user chose only the lower one. */
    if (call->is_left_out || (call->is_beneath && !call->parent->is_left_out &&
                              !((struct action *)call->parent->model)->space->is_hidden))
        return;
    ARRAY_EACH(made, action->made)
        if (object_is(*made, ROLE_PROGRAM))
            write_source(programs, action, *made);
    /* A refusal that is tolerated, such as "unsupported", is no build. */
    if (action_does(action, VERB_BUILDS) && (!call->failed || call_is_error(call)))
        write_build(programs, action, function_effect(call->function, VERB_BUILDS));
}

static void begin_process(struct observer *observer, struct process_model *process)
{
    struct map *processes = &((struct programs *)observer)->processes;
    void **number = map_slot_number(processes, (uintptr_t)process->process);
    *number = (void *)map_count(processes);
}

static void programs_free(struct view *view)
{
    map_clear(&((struct programs *)view)->processes, NULL);
    map_clear(&((struct programs *)view)->builds, NULL);
    free(view);
}

struct view *programs_view_new(const struct view_options *options)
{
    struct programs *programs = NEW(struct programs);
    programs->view = (struct view){
        .observer = {.depth = MODEL_OBJECTS, .process_begin = begin_process, .after = after},
        .options = *options,
        .free = programs_free};
    return &programs->view;
}
