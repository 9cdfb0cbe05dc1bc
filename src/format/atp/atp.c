#include "format/atp/atp.h"

#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "format/atp/conversion.h"
#include "format/recording.h"

/* Ends the text of a problem that leaves every object's life in the trace. */
#define LIFETIMES_KEPT ", which make and release no object"

bool atp_is_trace(const char *path)
{
    char start[64];
    size_t size;
    int file = file_open(path, &size);
    if (file < 0)
        return false;
    ssize_t got = read(file, start, sizeof start);
    close(file);
    const char *suffix = strrchr(path, '.');
    return (suffix && strcasecmp(suffix, ".atp") == 0) ||
           (got > 0 && slice_find((struct slice){start, start + got}, "TraceFileVersion"));
}

void conversion_note(struct conversion *conversion, unsigned dialect, const char *name,
                     uint64_t time, const struct field *fields)
{
    const struct function *note = dialect_function(&conversion->dialects[dialect], slice_of(name));
    encoder_fields(&conversion->encoder, note, fields);
    writer_note(&conversion->writer, dialect_kind(&conversion->dialects[dialect], note), time,
                &conversion->encoder.entry);
}

/* A first look at the calls, for what must be known before any is written. */
static bool survey(struct conversion *conversion, struct block block)
{
    struct dialect *dialect = &conversion->dialects[block.api];
    const char *fault = NULL;
    struct call_line call;
    conversion->encoder.handles.tid = block.tid;
    conversion->threads += block.count > 0;
    conversion->calls[block.api] += block.count;
    for (struct slice line;
         !fault && block_next(&block, &line) && !(fault = lines_read_call(line, &call));) {
        const struct function *function = dialect_function(dialect, call.name);
        if (!function)
            fault = dialect_learn(dialect, &call);
        else
            handles_survey(&conversion->encoder.handles, function, &call);
    }
    return !fault || outline_excuse(&conversion->outline, &block, fault, conversion->error);
}

static bool prepare_dialects(struct conversion *conversion)
{
    static const char *const apis[DIALECTS] = {"opencl", "hsa", "nvtx"};
    for (unsigned i = 0; i < DIALECTS; i++)
        if (!dialect_open(&conversion->dialects[i], apis[i], i, conversion->error))
            return false;
    ARRAY_EACH(block, conversion->outline.blocks)
        if (block->section == SECTION_CALLS && !survey(conversion, *block))
            return false;
    for (unsigned i = 0; i < DIALECTS; i++)
        if (!dialect_settle(&conversion->dialects[i], &conversion->writer, conversion->error))
            return false;
    return true;
}

static bool convert_threads(struct conversion *conversion)
{
    ARRAY_EACH(block, conversion->outline.blocks)
        if ((block->section == SECTION_CALLS && !thread_convert(conversion, *block)) ||
            (block->section == SECTION_DISPATCHES && !dispatches_convert(conversion, *block)))
            return false;
    /* A thread may set markers and call nothing. */
    ARRAY_EACH(block, conversion->outline.blocks)
        if (block->section == SECTION_MARKERS && !block->is_taken &&
            !thread_convert(conversion, (struct block){.tid = block->tid}))
            return false;
    return true;
}

/* Takes over the text. A problem makes the rules that need every call stand back. */
static void tell(struct conversion *conversion, enum table_kind kind, char *text)
{
    writer_text(&conversion->writer, kind, text);
    free(text);
}

/* Most queries change nothing. Those of an event show that its command is done. */
static bool hides_effects(struct slice excluded)
{
    while (slice_size(excluded)) {
        struct slice name = slice_take_field(&excluded, ',');
        if (slice_size(name) && !slice_is(name, "clFlush") &&
            (!slice_starts(name, "clGet") || slice_starts(name, "clGetEvent")))
            return true;
    }
    return false;
}

/* A command may make an event, and a function that is not known may do anything. */
static bool hides_lifetimes(const struct dialect *dialect, struct slice excluded)
{
    static const char *const words[] = {"Create", "Clone",   "Link", "Remap",  "Alloc",
                                        "Retain", "Release", "Free", "Enqueue"};
    while (slice_size(excluded)) {
        struct slice name = slice_take_field(&excluded, ',');
        if (!dialect_function(dialect, name) && hides_effects(name))
            return true;
        for (size_t i = 0; i < COUNT_OF(words); i++)
            if (slice_find(name, words[i]))
                return true;
    }
    return false;
}

bool atp_has_all_lifetimes(const struct process *process)
{
    ARRAY_EACH(problem, process->problems)
        if (!slice_ends(slice_of(*problem), LIFETIMES_KEPT))
            return false;
    return process->recording->imported_into && !process->is_damaged;
}

static void tell_of_exclusions(struct conversion *conversion, enum atp_api api, const char *path)
{
    struct slice excluded = conversion->outline.excluded[api];
    if (!slice_size(excluded) || !conversion->calls[api])
        return;
    bool is_problem = api == ATP_OPENCL && hides_effects(excluded);
    bool keeps_lifetimes = is_problem && !hides_lifetimes(&conversion->dialects[api], excluded);
    tell(conversion, is_problem ? TABLE_PROBLEM : TABLE_NOTICE,
         memory_format("%s was made without the calls of %.*s%s", path, SLICE_SHOWN(excluded),
                       keeps_lifetimes ? LIFETIMES_KEPT : ""));
}

static void tell_of_omissions(struct conversion *conversion, const char *path)
{
    enum { DEFAULT_CALL_LIMIT = 1000000 };
    for (enum atp_api api = 0; api < ATP_APIS; api++)
        tell_of_exclusions(conversion, api, path);
    if (conversion->calls[ATP_OPENCL] == DEFAULT_CALL_LIMIT)
        tell(conversion, TABLE_PROBLEM,
             memory_format("%s ends at a million calls, where RCP stops tracing", path));
    if (map_count(&conversion->dialects[ATP_OPENCL].guesses))
        tell(conversion, TABLE_PROBLEM,
             memory_format("%s has calls of OpenCL functions whose effects are not known", path));
    if (conversion->encoder.unknown_name.at)
        tell(conversion, TABLE_NOTICE,
             memory_format("%s has constants that are not known, and are read as 0, such as %.*s",
                           path, SLICE_SHOWN(conversion->encoder.unknown_name)));
}

/* An API's calls come before their times, so where those begin, the calls are whole. But only times
 * give the order of several threads. */
static char *tell_of_cut(struct conversion *conversion, const char *path)
{
    const struct outline *outline = &conversion->outline;
    const struct block *cut = &outline->cut;
    uint64_t untimed = conversion->untimed_calls;
    char *text =
        cut->file ? memory_format("%s is cut off at line %lu", cut->file->path, cut->line)
        : untimed ? memory_format("%s is cut off: %lu of its calls have no times", path, untimed)
        : !outline->blocks.count ? memory_format("%s is cut off before its first call", path)
                                 : NULL;
    bool has_all_calls = outline_has(outline, SECTION_TIMES) &&
                         !(cut->file && cut->section == SECTION_CALLS) &&
                         (!untimed || conversion->threads == 1);
    if (!text || has_all_calls)
        return text;
    tell(conversion, TABLE_PROBLEM, text);
    return NULL;
}

static bool finish(struct conversion *conversion, struct error *error)
{
    const struct outline *outline = &conversion->outline;
    struct slice name =
        slice_size(outline->application) ? outline->application : slice_of(outline->files->path);
    struct slice arguments = slice_size(outline->arguments) ? outline->arguments : slice_of("");
    enum { PART_LIMIT = sizeof(struct control_page) };
    char *command = memory_format(
        "%.*s%s%.*s", (int)(slice_size(name) < PART_LIMIT ? slice_size(name) : PART_LIMIT), name.at,
        slice_size(arguments) ? " " : "",
        (int)(slice_size(arguments) < PART_LIMIT ? slice_size(arguments) : PART_LIMIT),
        arguments.at);
    struct written_run run = {command, outline->modified,
                              outline_has(outline, SECTION_SITES) ? STACKS_ALL : STACKS_NONE};
    bool is_written = writer_close(&conversion->writer, run, error);
    free(command);
    return is_written;
}

bool atp_convert(const char *path, const char *folder, char **damage, struct error *error)
{
    struct conversion conversion = {.error = error};
    struct error ignored;
    writer_open(&conversion.writer, folder);
    bool is_read = outline_open(&conversion.outline, path, error) &&
                   prepare_dialects(&conversion) && convert_threads(&conversion);
    if (is_read) {
        tell_of_omissions(&conversion, path);
        *damage = tell_of_cut(&conversion, path);
    }
    bool is_written = finish(&conversion, is_read ? error : &ignored);
    for (unsigned i = 0; i < DIALECTS; i++)
        dialect_free(&conversion.dialects[i]);
    encoder_free(&conversion.encoder);
    outline_close(&conversion.outline);
    return is_read && is_written;
}
