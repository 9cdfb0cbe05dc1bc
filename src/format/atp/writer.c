#include "format/atp/writer.h"

#include <errno.h>
#include <sys/stat.h>

#define LAUNCH_NAME "imported" LAUNCH_SUFFIX
#define PROCESS_FOLDER "imported" PROCESS_SUFFIX "/"

/* A chunk ends after the call that fills it, and a segment after the chunk that fills it. */
enum { RECORD_FULL = 1 << 19, CHUNK_FULL = 1 << 19, SEGMENT_FULL = SEGMENT_SIZE / 2 };

void bytes_add(byte_array *bytes, const void *data, size_t size)
{
    if (!size)
        return;
    if (bytes->count + size > bytes->capacity) {
        bytes->capacity = 2 * (bytes->count + size);
        bytes->items = memory_resize(bytes->items, bytes->capacity, 1);
    }
    if (data)
        memcpy(bytes->items + bytes->count, data, size);
    else
        memset(bytes->items + bytes->count, 0, size);
    bytes->count += size;
}

void bytes_attach(byte_array *record, unsigned owner, const void *data, size_t size, bool is_cut)
{
    size_t room = record->count < RECORD_FULL ? RECORD_FULL - record->count : 0;
    uint32_t kept = size < room ? size : room;
    uint32_t word =
        owner << ATTACHMENT_OWNER_SHIFT | (is_cut || kept < size ? ATTACHMENT_CUT : 0) | kept;
    bytes_add(record, &word, sizeof word);
    bytes_add(record, data, kept);
    bytes_add(record, NULL, record_padded(kept) - kept);
}

static void check(struct writer *writer, bool has_worked)
{
    if (!has_worked && !writer->failure)
        writer->failure = errno ? errno : EIO;
}

static FILE *create(struct writer *writer, const char *name)
{
    char *path = memory_format("%s/%s", writer->folder, name);
    FILE *file = fopen(path, "wxe");
    check(writer, file);
    free(path);
    return file;
}

static void put(struct writer *writer, FILE *file, const void *data, size_t size)
{
    check(writer, file && (!size || fwrite(data, size, 1, file) == 1));
}

static void finish(struct writer *writer, FILE *file)
{
    check(writer, !file || fclose(file) == 0);
}

static void put_file(struct writer *writer, const char *name, const void *data, size_t size)
{
    FILE *file = create(writer, name);
    put(writer, file, data, size);
    finish(writer, file);
}

void writer_open(struct writer *writer, const char *folder)
{
    *writer = (struct writer){.folder = folder, .segment_number = 1, .first_time = UINT64_MAX};
    char *process = memory_format("%s/" PROCESS_FOLDER, folder);
    char *title = memory_format(FORMAT_TITLE " %d\n", FORMAT_VERSION);
    check(writer, mkdir(process, S_IRWXU) == 0);
    put_file(writer, FORMAT_FILE, title, strlen(title));
    writer->table = create(writer, PROCESS_FOLDER TABLE_FILE);
    free(process);
    free(title);
}

uint32_t writer_entry(struct writer *writer, enum table_kind kind, const void *data, size_t size)
{
    struct table_head head = {kind, size < TABLE_SIZE_LIMIT ? size : TABLE_SIZE_LIMIT};
    byte_array entry = {0};
    bytes_add(&entry, &head, sizeof head);
    bytes_add(&entry, data, head.size);
    void **number = map_slot(&writer->entries, entry.items, entry.count);
    if (!*number) {
        *number = (void *)(uintptr_t)++writer->entry_count;
        put(writer, writer->table, entry.items, entry.count);
    }
    ARRAY_FREE(entry);
    return (uintptr_t)*number;
}

uint32_t writer_text(struct writer *writer, enum table_kind kind, const char *text)
{
    return writer_entry(writer, kind, text, strlen(text));
}

void writer_schema(struct writer *writer, const char *api, const char *text, uint32_t first_kind)
{
    char *name = memory_format("%s" SCHEMA_SUFFIX, api);
    put_file(writer, name, text, strlen(text));
    struct table_schema entry = {first_kind, writer_text(writer, TABLE_BYTES, name),
                                 writer_text(writer, TABLE_BYTES, "atp")};
    writer_entry(writer, TABLE_SCHEMA, &entry, sizeof entry);
    free(name);
}

/* A reader takes chunks in the order of the files, each when it began. Here one thread follows
 * another, so all chunks begin at 0. */
void writer_begin_thread(struct writer *writer, int32_t tid)
{
    writer->header = (struct chunk_header){
        .magic = CHUNK_MAGIC, .thread = writer->header.thread + 1, .tid = tid};
    writer->calls = writer->base_time = 0;
}

static void put_chunk(struct writer *writer, bool is_last)
{
    struct chunk_header *header = &writer->header;
    if (!writer->segment) {
        char *name = memory_format(PROCESS_FOLDER SEGMENT_NAME, writer->segment_number);
        writer->segment = create(writer, name);
        free(name);
    }
    header->used = sizeof *header + writer->chunk.count;
    bytes_add(&writer->chunk, NULL, writer->chunk.count % sizeof(uint64_t));
    header->size = sizeof *header + writer->chunk.count;
    bool is_full = writer->segment_size + header->size >= SEGMENT_FULL;
    writer->segment_number += is_full;
    writer->segment_size = is_full ? 0 : writer->segment_size + header->size;
    header->next_segment = is_last ? 0 : writer->segment_number;
    header->next_offset = is_last ? 0 : writer->segment_size;
    put(writer, writer->segment, header, sizeof *header);
    put(writer, writer->segment, writer->chunk.items, writer->chunk.count);
    if (is_full) {
        finish(writer, writer->segment);
        writer->segment = NULL;
    }
    header->sequence++;
    header->first_call = writer->calls;
    writer->chunk.count = writer->base_time = 0;
}

void writer_end_thread(struct writer *writer)
{
    put_chunk(writer, true);
}

void writer_annotate(struct writer *writer, enum record_kind kind, uint32_t entry)
{
    const uint32_t words[] = {record_head(kind, 2 * RECORD_WORD), entry};
    bytes_add(&writer->chunk, words, sizeof words);
}

void writer_count(struct writer *writer, uint32_t kind, uint32_t status, uint32_t count)
{
    struct record_count record = {record_head(RECORD_COUNT, sizeof record), kind, status, count};
    bytes_add(&writer->chunk, &record, sizeof record);
}

static void add_timed(struct writer *writer, uint32_t kind, uint64_t time, const byte_array *bytes)
{
    bool is_wide = time - writer->base_time >= RECORD_WIDE_TIME;
    const uint32_t words[] = {
        record_head(kind, RECORD_TIMED_HEAD + bytes->count + (is_wide ? sizeof time : 0)),
        is_wide ? RECORD_WIDE_TIME : time - writer->base_time};
    bytes_add(&writer->chunk, words, sizeof words);
    bytes_add(&writer->chunk, bytes->items, bytes->count);
    if (is_wide) {
        bytes_add(&writer->chunk, &time, sizeof time);
        writer->base_time = time;
    }
    if (time < writer->first_time) {
        writer->first_time = time;
        writer->first_tid = writer->header.tid;
    }
    if (time > writer->last_time)
        writer->last_time = time;
}

void writer_note(struct writer *writer, uint32_t kind, uint64_t time, const byte_array *bytes)
{
    add_timed(writer, kind, time, bytes);
    if (writer->chunk.count >= CHUNK_FULL)
        put_chunk(writer, false);
}

uint64_t writer_call(struct writer *writer, uint32_t kind, uint64_t begin, const byte_array *entry,
                     uint64_t end, const byte_array *exit)
{
    add_timed(writer, kind, begin, entry);
    writer->calls++;
    writer_note(writer, kind + 1, end, exit);
    return writer->calls - 1;
}

/* The process takes the id of the thread that began first, which on Linux is its own. */
static void put_pages(struct writer *writer, struct written_run run)
{
    uint64_t first =
        writer->first_time < writer->last_time ? writer->first_time : writer->last_time;
    struct launch_page launch = {.magic = LAUNCH_MAGIC,
                                 .state = LAUNCH_ENDED,
                                 .stack_level = run.stacks,
                                 .pid = writer->first_tid,
                                 .rank = -1,
                                 .start_realtime = (uint64_t)run.date * 1000000000,
                                 .start = {first, first},
                                 .end = {writer->last_time, writer->last_time}};
    struct control_page control = {.magic = CONTROL_MAGIC,
                                   .state = PROCESS_LEFT_MAIN,
                                   .pid = launch.pid,
                                   .start_realtime = launch.start_realtime,
                                   .start = launch.start,
                                   .launch = LAUNCH_NAME};
    snprintf(launch.command, sizeof launch.command, "%s", run.command);
    snprintf(control.command, sizeof control.command, "%s", run.command);
    put_file(writer, LAUNCH_NAME, &launch, sizeof launch);
    put_file(writer, PROCESS_FOLDER CONTROL_FILE, &control, sizeof control);
}

bool writer_close(struct writer *writer, struct written_run run, struct error *error)
{
    put_pages(writer, run);
    finish(writer, writer->segment);
    finish(writer, writer->table);
    map_clear(&writer->entries, NULL);
    ARRAY_FREE(writer->chunk);
    errno = writer->failure;
    return !errno || error_from_errno(error, "cannot write a recording in %s", writer->folder);
}
