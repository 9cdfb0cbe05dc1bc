#include "cli/keeper/ward.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/launch/family.h"
#include "format/clock.h"

char *segment_path_in(const char *folder, const struct segment *segment, const char *suffix)
{
    return memory_format("%s/%06u%s", folder, segment->number, suffix);
}

void segment_remove(const char *folder, const struct segment *segment, const char *suffix)
{
    char *path = folder ? segment_path_in(folder, segment, suffix) : NULL;
    if (path)
        unlink(path);
    free(path);
}

static int open_segment(const struct ward *ward, struct segment *segment)
{
    size_t size = 0;
    char *path = segment_path_in(ward->process->folder, segment, SEGMENT_SUFFIX);
    int file = file_open(path, &size);
    segment->size = size;
    free(path);
    return file;
}

static bool is_sound(const struct chunk_header *header, uint64_t room)
{
    return header->magic == CHUNK_MAGIC && header->size >= sizeof *header && header->size <= room &&
           header->size % sizeof(uint64_t) == 0;
}

static bool read_header(int file, const struct segment *segment, struct chunk_header *header)
{
    return pread(file, header, sizeof *header, segment->left) == sizeof *header &&
           is_sound(header, segment->size - segment->left);
}

/* A file alone does not end the segment before it: the process may have failed to map it. */
static bool find_segment(struct ward *ward)
{
    struct segment segment = {.number = ward->segments_found + 1};
    struct chunk_header header = {0};
    int file = open_segment(ward, &segment);
    if (file < 0)
        return false;
    bool is_found = read_header(file, &segment, &header) || ward->has_ended;
    close(file);
    segment.begin = header.begin.ticks;
    if (is_found)
        ARRAY_PUSH(ward->segments, segment);
    ward->segments_found += is_found;
    return is_found;
}

/* At RECORD_COUNT, `tally` has the calls that such records stand for. */
static void tally_kinds(const struct chunk_header *chunk, uint64_t tally[RECORD_KINDS])
{
    const uint8_t *at = (const uint8_t *)(chunk + 1), *end = (const uint8_t *)chunk + chunk->size;
    for (uint32_t size; at < end; at += size) {
        uint32_t head = *(const uint32_t *)at, kind = head >> RECORD_KIND_SHIFT;
        if (!(size = record_size(head)) || size > end - at)
            break;
        bool is_count = kind == RECORD_COUNT && size >= sizeof(struct record_count);
        tally[kind] += is_count ? ((const struct record_count *)at)->count : 1;
    }
}

static uint64_t count_calls(struct process *process, int file, size_t size)
{
    const uint8_t *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED | MAP_POPULATE, file, 0);
    if (bytes == MAP_FAILED)
        return 0;
    uint64_t *tally = memory_zeroed(RECORD_KINDS, sizeof *tally);
    const struct chunk_header *chunk;
    for (size_t at = 0;
         at + sizeof *chunk <= size && is_sound(chunk = (const void *)(bytes + at), size - at);
         at += chunk->size)
        tally_kinds(chunk, tally);
    munmap((void *)bytes, size);
    process_learn(process);
    uint64_t calls = tally[RECORD_COUNT];
    for (uint32_t kind = RECORD_FIRST_TIMED; kind < RECORD_KINDS; kind += 2) {
        const struct function *entered = tally[kind] ? process_function(process, kind) : NULL;
        calls += entered && !entered->is_note ? tally[kind] : 0;
    }
    free(tally);
    return calls;
}

static uint64_t end_of_process(const struct process *process)
{
    return process->control.end_ticks ? process->control.end_ticks
                                      : clock_ticks(process->launch->page.clock_source);
}

/* False at a chunk that its thread is still in. */
static bool pass_left_chunks(const struct ward *ward, struct segment *segment, int file)
{
    for (struct chunk_header header; read_header(file, segment, &header);
         segment->left += header.size) {
        bool is_left = header.used && header.end_ticks;
        if (!is_left && !ward->has_ended)
            return false;
        uint64_t end = is_left ? header.end_ticks : end_of_process(ward->process);
        segment->end = end > segment->end ? end : segment->end;
        segment->is_cut |= !is_left;
    }
    return true;
}

/* That no chunk can be added was found out before, so the chunks that are seen here are all. */
static void inspect(struct ward *ward, struct segment *segment)
{
    int file = open_segment(ward, segment);
    bool is_closed = ward->has_ended || segment->number < ward->segments_found;
    if ((pass_left_chunks(ward, segment, file) && is_closed && file >= 0) || ward->has_ended)
        segment->state = SEGMENT_FINISHED;
    if (file >= 0)
        close(file);
}

/* A thread may have been making one ready when its process ended. */
static void remove_drafts(const char *folder)
{
    file_names names = file_list(folder, DRAFT_SEGMENT_SUFFIX);
    ARRAY_EACH(name, names) {
        char *path = memory_format("%s/%s", folder, *name);
        unlink(path);
        free(path);
    }
    file_names_free(&names);
}

void ward_look(struct ward *ward)
{
    if (ward->has_ended)
        return;
    ward->has_ended = !family_is_running(ward->process);
    if (ward->has_ended)
        remove_drafts(ward->process->folder);
    while (find_segment(ward))
        continue;
    ARRAY_EACH(segment, ward->segments)
        if (segment->state == SEGMENT_OPEN)
            inspect(ward, segment);
    ward->table_size = file_size(ward->process->table.path);
}

void ward_count_calls(struct ward *ward)
{
    ARRAY_EACH(segment, ward->segments) {
        if (segment->state != SEGMENT_FINISHED || segment->is_counted)
            continue;
        int file = open_segment(ward, segment);
        segment->calls = count_calls(ward->process, file, segment->size);
        segment->is_counted = true;
        if (file >= 0)
            close(file);
    }
    if (ward->has_ended)
        process_retire(ward->process);
}

bool ward_is_settled(const struct ward *ward)
{
    ARRAY_EACH(segment, ward->segments)
        if (segment->state != SEGMENT_SETTLED)
            return false;
    return ward->has_ended;
}

void ward_forget(struct ward *ward, struct segment *segment)
{
    errand_abandon(segment->errand);
    free(segment->copy_hashes);
    ward->segments.count--;
    memmove(segment, segment + 1,
            (ward->segments.items + ward->segments.count - segment) * sizeof *segment);
}

void ward_free(struct ward *ward)
{
    while (ward->segments.count)
        ward_forget(ward, &ARRAY_LAST(ward->segments));
    ARRAY_FREE(ward->segments);
    process_free(ward->process);
    free(ward->home);
    free(ward);
}
