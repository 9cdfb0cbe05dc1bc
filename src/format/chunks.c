#include "format/chunks.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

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
    return (struct chunk){(const struct chunk_header *)(pages + lead), size};
}

void chunk_unmap(struct chunk *chunk)
{
    size_t lead = page_offset((uintptr_t)chunk->header);
    if (chunk->header)
        munmap((char *)chunk->header - lead, lead + chunk->size);
    *chunk = (struct chunk){0};
}

/* NULL if the header is sound. */
static const char *find_fault(const struct chunk_header *header)
{
    if (header->magic != CHUNK_MAGIC || header->size < sizeof *header ||
        header->size > SEGMENT_SIZE || header->size % sizeof(uint64_t))
        return "a chunk's header is damaged";
    return header->encoding == ENCODING_PLAIN ? NULL : "a chunk has an encoding that is not known";
}

static struct chunk map_checked(struct process *process, int file, size_t offset, size_t available)
{
    /* The magic by itself first, since it is stored last and one read has no order. The reads are
     * the acquire that is paired with the release in the recorder's fill_header. */
    struct chunk_header header = {0};
    if (pread(file, &header.magic, sizeof header.magic, (off_t)offset) <= 0 || !header.magic)
        return (struct chunk){0};
    const char *fault = pread(file, &header, sizeof header, (off_t)offset) == sizeof header
                            ? find_fault(&header)
                            : "a segment is cut short";
    if (fault) {
        process_note_damage(process, fault);
        return (struct chunk){0};
    }
    if (header.size > available)
        process_note_damage(process, "a segment is cut short");
    struct chunk chunk = map_part(file, offset, header.size < available ? header.size : available);
    if (!chunk.header)
        process_note_damage(process, "a chunk cannot be mapped");
    return chunk;
}

static char *segment_path(const struct process *process, uint32_t segment)
{
    return memory_format("%s/" SEGMENT_NAME, process->folder, segment);
}

struct chunk chunk_map(struct process *process, struct chunk_place place)
{
    size_t size = 0;
    char *path = segment_path(process, place.segment);
    int file = file_open(path, &size);
    free(path);
    struct chunk chunk = {0};
    if (size > place.offset && place.offset % sizeof(uint64_t) == 0)
        chunk = map_checked(process, file, place.offset, size - place.offset);
    if (file >= 0)
        close(file);
    return chunk;
}

/* 0 if there is none. Segments may be missing, so the folder is listed unless the next is there. */
static uint32_t segment_after(const struct process *process, uint32_t segment)
{
    char *path = segment_path(process, segment + 1);
    uint32_t found = access(path, F_OK) == 0 ? segment + 1 : 0;
    free(path);
    file_names names = found ? (file_names){0} : file_list(process->folder, SEGMENT_SUFFIX);
    ARRAY_EACH(name, names) {
        uint32_t number = strtoul(*name, NULL, 10);
        if (number > segment && (!found || number < found))
            found = number;
    }
    file_names_free(&names);
    return found;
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
        if (next != place->segment + 1)
            process_note_damage(process, "a segment is missing");
        *place = (struct chunk_place){next, 0};
    }
    place->offset += chunk.size;
    return chunk;
}
