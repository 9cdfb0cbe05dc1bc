#include "format/atp/outline.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static struct slice take_line(struct block *block)
{
    block->lines_read++;
    return slice_take_field(&block->rest, block->file->line_end);
}

static bool is_title(struct slice line)
{
    return slice_starts(line, "==");
}

/* Whether the call ends in this text, which lies inside its build options. */
static bool ends_options(struct slice text)
{
    return slice_ends(text, " )") && (slice_find(text, "\";") || slice_find(text, "*/;"));
}

/* Build options are written as they are, line ends and all. */
static bool next_record(struct block *block, struct slice *record)
{
    do {
        if (!slice_size(block->rest))
            return false;
        *record = take_line(block);
    } while (!slice_size(*record));
    block->line = block->lines_read;
    const char *options = block->section == SECTION_CALLS && slice_find(*record, "Program (")
                              ? slice_find(*record, ";\"")
                              : NULL;
    for (struct slice last = {options ? options + 2 : NULL, record->end};
         options && slice_size(block->rest) && !ends_options(last); record->end = last.end)
        last = take_line(block);
    return true;
}

bool block_next(struct block *block, struct slice *record)
{
    if (!block->count)
        return false;
    block->count--;
    return next_record(block, record);
}

bool block_is_unfinished(const struct block *block)
{
    return !slice_size(block->rest) && block->file->text.end[-1] != block->file->line_end;
}

static bool note_cut(struct outline *outline, const struct block *block)
{
    if (!outline->cut.file)
        outline->cut = *block;
    return true;
}

bool outline_excuse(struct outline *outline, struct block *block, const char *cause,
                    struct error *error)
{
    block->count = 0;
    if (block_is_unfinished(block))
        return note_cut(outline, block);
    return error_set(error, "%s:%lu: %s", block->file->path, block->line, cause);
}

/* Each tool and version has its own words before these. */
static void read_title(struct block *cursor, struct slice title)
{
    static const struct {
        const char *end;
        enum section section;
    } titles[] = {
        {"Stack Trace Output=", SECTION_SITES},  {"Kernel Timestamp Output=", SECTION_DISPATCHES},
        {"Trace Output=", SECTION_CALLS},        {"Timestamp Output=", SECTION_TIMES},
        {"Perfmarker Output=", SECTION_MARKERS},
    };
    cursor->api = slice_find(title, "hsa ") ? ATP_HSA : ATP_OPENCL;
    cursor->section = SECTION_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(titles) && cursor->section == SECTION_UNKNOWN; i++)
        if (slice_find(title, titles[i].end))
            cursor->section = titles[i].section;
}

/* `first` is the line of the thread's id; dispatches have only their count. */
static bool read_block(struct outline *outline, struct block *cursor, struct slice first,
                       struct error *error)
{
    uint64_t tid = 0, count;
    struct slice line = first;
    if (cursor->section != SECTION_DISPATCHES && !slice_number(first, &tid))
        return outline_excuse(outline, cursor, "a thread's id or a title should be here", error);
    if (cursor->section != SECTION_DISPATCHES && !next_record(cursor, &line))
        return note_cut(outline, cursor);
    if (!slice_number(line, &count))
        return outline_excuse(outline, cursor, "a count of records should be here", error);
    struct block block = *cursor;
    block.tid = (int32_t)(tid & INT32_MAX);
    for (; block.count < count && next_record(cursor, &line); block.count++)
        if (is_title(line))
            return error_set(error,
                             "%s:%lu: the section ends after %lu of the %lu records of line %lu",
                             cursor->file->path, cursor->line, block.count, count, block.line);
    ARRAY_PUSH(outline->blocks, block);
    return block.count == count || note_cut(outline, cursor);
}

/* False if the line is none of a header. */
static bool read_setting(struct outline *outline, struct slice line)
{
    struct slice key = slice_take_field(&line, '='), value = slice_trim(line);
    if (slice_is(key, "Application"))
        outline->application = value;
    else if (slice_is(key, "ApplicationArgs"))
        outline->arguments = value;
    else if (slice_ends(key, "ExcludedAPIs") && slice_size(value))
        outline->excluded[slice_starts(key, "HSA") ? ATP_HSA : ATP_OPENCL] = value;
    return slice_is(key, "TraceFileVersion");
}

static bool read_file(struct outline *outline, const struct mapped_file *file, struct error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct block cursor = {.file = file, .section = SECTION_UNKNOWN, .rest = file->text};
    cursor.rest.at += slice_starts(cursor.rest, byte_order_mark) ? strlen(byte_order_mark) : 0;
    bool in_header = true, is_trace = false;
    for (struct slice line; next_record(&cursor, &line);) {
        if (is_title(line)) {
            read_title(&cursor, line);
            in_header = false;
            is_trace |= cursor.section != SECTION_UNKNOWN;
            if (!slice_ends(line, "=====") &&
                !outline_excuse(outline, &cursor, "the title has no end", error))
                return false;
        } else if (in_header && slice_starts(line, "//TraceFileVersion")) {
            return error_set(error, "%s is a trace of Direct3D or Vulkan frames, which is not read",
                             file->path);
        } else if (in_header) {
            is_trace |= read_setting(outline, line);
        } else if (cursor.section != SECTION_UNKNOWN && !slice_starts(line, "ProfilerVersion=") &&
                   !read_block(outline, &cursor, line, error)) {
            return false;
        }
    }
    return is_trace || file != outline->files ||
           error_set(error, "%s is not an .atp file: it has no TraceFileVersion and no section",
                     file->path);
}

static bool check_is_text(const struct mapped_file *file, struct error *error)
{
    const char *zero = memchr(file->text.at, 0, slice_size(file->text));
    uint64_t line = 1;
    for (const char *at = file->text.at; zero && at < zero; at++)
        line += *at == file->line_end;
    return !zero || error_set(error,
                              "%s:%lu: there are zero bytes, as in UTF-16; an .atp file has "
                              "none",
                              file->path, line);
}

/* Takes over `path`. */
static bool add_file(struct outline *outline, struct mapped_file *file, char *path,
                     struct error *error)
{
    size_t size = 0;
    int descriptor = file_open(file->path = path, &size);
    if (descriptor < 0)
        return error_from_errno(error, "cannot read %s", path);
    const char *text = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    close(descriptor);
    if (text == MAP_FAILED)
        return error_from_errno(error, "cannot read %s", path);
    if (!text)
        return file != outline->files || error_set(error, "%s is empty", path);
    file->size = size;
    /* After a crash, the end of a file may be zeros in place of what was written. */
    while (size && !text[size - 1])
        size--;
    file->text = (struct slice){text, text + size};
    file->line_end = memchr(text, '\n', size) ? '\n' : '\r';
    return check_is_text(file, error) && read_file(outline, file, error);
}

bool outline_open(struct outline *outline, const char *path, struct error *error)
{
    static const struct {
        const char *suffix;
        enum section section;
    } beside[OUTLINE_FILES - 1] = {{".st", SECTION_SITES},
                                   {".amdtperfmarker", SECTION_MARKERS},
                                   {".clperfmarker", SECTION_MARKERS}};
    struct stat status;
    *outline = (struct outline){.modified = stat(path, &status) == 0 ? status.st_mtime : 0};
    bool is_read = add_file(outline, outline->files, memory_string(path), error);
    const char *dot = strrchr(basename(path), '.');
    for (size_t i = 0; is_read && dot && i < COUNT_OF(beside); i++) {
        char *other = memory_format("%.*s%s", (int)(dot - path), path, beside[i].suffix);
        if (!outline_has(outline, beside[i].section) && access(other, F_OK) == 0)
            is_read = add_file(outline, &outline->files[i + 1], other, error);
        else
            free(other);
    }
    return is_read;
}

void outline_close(struct outline *outline)
{
    for (struct mapped_file *file = outline->files; file < outline->files + OUTLINE_FILES; file++) {
        if (file->text.at)
            munmap((void *)file->text.at, file->size);
        free(file->path);
    }
    ARRAY_FREE(outline->blocks);
}

bool outline_has(const struct outline *outline, enum section section)
{
    ARRAY_EACH(block, outline->blocks)
        if (block->section == section)
            return true;
    return false;
}

struct block outline_take(struct outline *outline, enum section section, enum atp_api api,
                          int32_t tid)
{
    ARRAY_EACH(block, outline->blocks) {
        if (block->tid == tid && block->section == section && !block->is_taken &&
            (block->api == api || section == SECTION_MARKERS)) {
            block->is_taken = true;
            return *block;
        }
    }
    return (struct block){0};
}
