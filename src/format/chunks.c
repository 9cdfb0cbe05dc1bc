#include "format/chunks.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "format/recording.h"

/* A recording may come from a machine with smaller pages than this one's. */
static size_t page_offset(uintptr_t offset)
{
    return offset % getpagesize();
}

static struct chunk map_part(int file, size_t offset, size_t size)
{
    size_t lead = page_offset(offset);
    const char *pages =
        mmap(NULL, lead + size, PROT_READ, MAP_SHARED, file, (off_t)(offset - lead));
    if (pages == MAP_FAILED)
        return (struct chunk){0};
    return (struct chunk){(const struct chunk_header *)(pages + lead), size, false};
}

/* However many threads a recording has, the copies take little memory. */
enum { COPY_LIMIT = 6, HUGE_PAGE = 2 << 20 };
static __thread unsigned copies;
/* Fresh pages cost more than unpacking into them, so a copy's are kept for the next. */
static __thread void *spare_copy;

struct chunk chunk_new_copy(void)
{
    if (copies == COPY_LIMIT)
        return (struct chunk){0};
    void *pages = spare_copy;
    if (!pages && (pages = aligned_alloc(HUGE_PAGE, SEGMENT_SIZE)))
        madvise(pages, SEGMENT_SIZE, MADV_HUGEPAGE);
    spare_copy = NULL;
    copies += pages != NULL;
    return (struct chunk){pages, 0, true};
}

static void free_copy(void *pages)
{
    copies -= copies > 0;
    free(spare_copy);
    spare_copy = copies ? pages : NULL;
    if (!copies)
        free(pages);
}

void chunk_unmap(struct chunk *chunk)
{
    size_t lead = page_offset((uintptr_t)chunk->header);
    if (chunk->is_copy)
        free_copy((void *)chunk->header);
    else if (chunk->header)
        munmap((char *)chunk->header - lead, lead + chunk->size);
    *chunk = (struct chunk){0};
}

void chunk_give_pages_back(const struct chunk *chunk)
{
    size_t lead = page_offset((uintptr_t)chunk->header);
    madvise((char *)chunk->header - lead, lead + chunk->size, MADV_DONTNEED);
}

const char *chunk_find_fault(const struct chunk_header *header, enum chunk_encoding encoding)
{
    if (header->magic != CHUNK_MAGIC || header->size < sizeof *header ||
        header->size > SEGMENT_SIZE || header->size % sizeof(uint64_t) ||
        (header->encoding == ENCODING_PACKED && header->packed_size < sizeof *header))
        return "a chunk's header is damaged";
    return header->encoding == encoding ? NULL : "a chunk has an encoding that is not known";
}

struct segment {
    struct process *process;
    int file;
    size_t size;
    enum chunk_encoding encoding;
};

static struct chunk refuse(const struct segment *segment, const char *fault)
{
    process_note_damage(segment->process, fault);
    return (struct chunk){0};
}

static struct chunk map_checked(const struct segment *segment, size_t offset)
{
    /* The magic by itself first, since it is stored last and one read has no order. The reads are
     * the acquire that is paired with the release in the recorder's fill_header. */
    struct chunk_header header = {0};
    bool is_plain = segment->encoding == ENCODING_PLAIN;
    if (is_plain && (pread(segment->file, &header.magic, sizeof header.magic, (off_t)offset) <= 0 ||
                     !header.magic))
        return (struct chunk){0};
    if (offset % sizeof(uint64_t) || offset + sizeof header > segment->size ||
        pread(segment->file, &header, sizeof header, (off_t)offset) != sizeof header)
        return refuse(segment, "a segment is cut short");
    const char *fault = chunk_find_fault(&header, segment->encoding);
    if (fault)
        return refuse(segment, fault);
    size_t size = is_plain ? header.size : header.packed_size;
    if (size > segment->size - offset) {
        process_note_damage(segment->process, "a segment is cut short");
        size = segment->size - offset;
    }
    struct chunk chunk = map_part(segment->file, offset, size);
    return chunk.header ? chunk : refuse(segment, "a chunk cannot be mapped");
}

static struct chunk map_packed(const struct segment *segment, uint32_t offset)
{
    struct packed_header header;
    if (pread(segment->file, &header, sizeof header, 0) != sizeof header ||
        header.magic != PACKED_MAGIC || header.chunks > PACKED_CHUNK_LIMIT)
        return refuse(segment, "a packed segment's header is damaged");
    size_t size = header.chunks * sizeof(struct packed_place), found = 0;
    struct packed_place *places = memory_resize(NULL, size + 1, 1);
    bool is_whole = pread(segment->file, places, size, sizeof header) == (ssize_t)size;
    while (is_whole && found < header.chunks && places[found].offset < offset)
        found++;
    struct chunk chunk = {0};
    if (!is_whole || (found < header.chunks && places[found].offset != offset))
        refuse(segment, "a packed segment's list of chunks is damaged");
    else if (found < header.chunks)
        chunk = map_checked(segment, places[found].packed_offset);
    free(places);
    return chunk;
}

/* The plain one first, since it is deleted only once the packed one is there. */
static struct segment open_segment(struct process *process, uint32_t number)
{
    struct segment segment = {.process = process, .file = -1};
    for (int encoding = ENCODING_PLAIN; segment.file < 0 && encoding <= ENCODING_PACKED;
         encoding++) {
        char *path = memory_format(encoding ? "%s/" PACKED_NAME : "%s/" SEGMENT_NAME,
                                   process->folder, number);
        segment.file = file_open(path, &segment.size);
        segment.encoding = encoding;
        free(path);
    }
    return segment;
}

struct chunk chunk_map(struct process *process, struct chunk_place place)
{
    struct segment segment = open_segment(process, place.segment);
    struct chunk chunk = {0};
    if (segment.file < 0)
        return chunk;
    if (segment.encoding == ENCODING_PACKED)
        chunk = map_packed(&segment, place.offset);
    else if (segment.size > place.offset && place.offset % sizeof(uint64_t) == 0)
        chunk = map_checked(&segment, place.offset);
    close(segment.file);
    return chunk;
}

static bool segment_exists(struct process *process, uint32_t number)
{
    int file = open_segment(process, number).file;
    return file >= 0 && close(file) == 0;
}

/* 0 for another file's. */
static uint32_t segment_number(const char *name)
{
    char *suffix;
    uint32_t number = strtoul(name, &suffix, 10);
    return strcmp(suffix, SEGMENT_SUFFIX) == 0 || strcmp(suffix, PACKED_SUFFIX) == 0 ? number : 0;
}

/* 0 if there is none. Segments may be missing, so the folder is listed unless the next is there. */
static uint32_t segment_after(struct process *process, uint32_t segment)
{
    if (segment_exists(process, segment + 1))
        return segment + 1;
    /* In lockstep this is asked for each record, and no segment is dropped or late. */
    if (process->is_running && process->launch->page.lockstep && !process->launch->page.drops_start)
        return 0;
    uint32_t found = 0;
    file_names names = file_list(process->folder, "");
    ARRAY_EACH(name, names) {
        uint32_t number = segment_number(*name);
        if (number > segment && (!found || number < found))
            found = number;
    }
    file_names_free(&names);
    /* A listing can miss a file that is being renamed. */
    return found && segment_exists(process, segment + 1) ? segment + 1 : found;
}

/* False if the segments that are missing before `next` may still come. */
static bool pass_missing(struct process *process, uint32_t next)
{
    process_refresh(process);
    if (next - 1 <= process->control.dropped_segment)
        process->kept_from = process_time(process, process->control.dropped_ticks);
    else if (process->is_running && process->control.runs_elsewhere)
        return false;
    else
        process_note_damage(process, "a segment is missing");
    return true;
}

struct chunk chunk_map_next(struct process *process, struct chunk_place *place)
{
    struct chunk chunk;
    while (!(chunk = chunk_map(process, *place)).header) {
        uint32_t next = segment_after(process, place->segment);
        if (!next)
            return chunk;
        /* Once a later segment exists, this one is final; it may have grown since the first look.
         */
        if ((chunk = chunk_map(process, *place)).header)
            break;
        if (next != place->segment + 1 && !pass_missing(process, next))
            return chunk;
        *place = (struct chunk_place){next, 0};
    }
    place->offset += chunk.header->size;
    return chunk;
}

uint64_t chunks_size(const struct process *process)
{
    uint64_t size = 0;
    file_names names = file_list(process->folder, "");
    ARRAY_EACH(name, names) {
        char *path = memory_format("%s/%s", process->folder, *name);
        size += segment_number(*name) ? file_size(path) : 0;
        free(path);
    }
    file_names_free(&names);
    return size;
}
