#include "format/pack.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/array.h"
#include "format/columns.h"

enum { QUICK_LEVEL = 1, QUICK_MATCH = 7, THOROUGH_LEVEL = 6 };

static pthread_key_t decompressor_key;

static void free_decompressor(void *decompressor)
{
    ZSTD_freeDCtx(decompressor);
}

static void make_decompressor_key(void)
{
    if (pthread_key_create(&decompressor_key, free_decompressor) != 0)
        memory_exhausted();
}

/* One serves all that a thread reads, since it is larger than a block. */
static ZSTD_DCtx *own_decompressor(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_decompressor_key);
    ZSTD_DCtx *decompressor = pthread_getspecific(decompressor_key);
    if (!decompressor && (!(decompressor = ZSTD_createDCtx()) ||
                          pthread_setspecific(decompressor_key, decompressor) != 0))
        memory_exhausted();
    return decompressor;
}

bool block_find(const struct chunk *chunk, uint32_t *place, uint32_t passed, struct block *block)
{
    const struct block_header *header = &block->header;
    const uint8_t *start = (const uint8_t *)chunk->header + *place;
    size_t left = chunk->size - *place;
    if (left < sizeof *header)
        return false;
    memcpy(&block->header, start, sizeof *header);
    block->frame = start + sizeof *header;
    *place += sizeof *header + header->packed_size;
    return header->packed_size <= left - sizeof *header && columns_can_be(header) &&
           passed + header->size <= chunk->header->size;
}

bool block_unpack(const struct block *block, uint32_t *records)
{
    size_t size = columns_end(&block->header, PART_HIGH_TIMES);
    void *columns = memory_resize(NULL, size, 1);
    bool is_sound = ZSTD_decompressDCtx(own_decompressor(), columns, size, block->frame,
                                        block->header.packed_size) == size &&
                    columns_to_records(&block->header, columns, records);
    free(columns);
    return is_sound;
}

struct packer {
    ZSTD_CCtx *compressor;
    ARRAY(struct packed_place) places;
    uint8_t *out; /* all that follows the list of places */
    size_t size, capacity;
};

static void *make_room(struct packer *packer, size_t size)
{
    if (packer->size + size > packer->capacity)
        packer->out = memory_resize(packer->out, packer->capacity = 2 * (packer->size + size), 1);
    return packer->out + packer->size;
}

static bool pack_block(struct packer *packer, uint32_t size, const uint32_t *records)
{
    struct block_header block = {.size = size};
    ZSTD_inBuffer in = {columns_from_records(&block, records), 0, 0};
    size_t whole = columns_end(&block, PART_HIGH_TIMES);
    size_t bound = ZSTD_compressBound(whole) + COLUMNS_PARTS * ZSTD_compressBound(0), left = 0;
    uint8_t *start = make_room(packer, sizeof block + bound);
    ZSTD_outBuffer out = {start + sizeof block, bound, 0};
    ZSTD_CCtx_setPledgedSrcSize(packer->compressor, whole);
    for (enum columns_part part = 0; !left && part < COLUMNS_PARTS; part++) {
        in.size = columns_end(&block, part);
        left = ZSTD_compressStream2(packer->compressor, &out, &in,
                                    part == PART_HIGH_TIMES ? ZSTD_e_end : ZSTD_e_flush);
    }
    free((void *)in.src);
    block.packed_size = out.pos;
    memcpy(start, &block, sizeof block);
    packer->size += sizeof block + out.pos;
    return !left;
}

/* The size of the records from `start` on that go in one block. False if one of them is damaged. */
static bool measure_block(const uint8_t *start, size_t left, uint32_t *size)
{
    bool follows_exit = false;
    for (*size = 0; *size < (follows_exit ? BLOCK_SIZE : 2 * BLOCK_SIZE) && *size < left;) {
        uint32_t head = *(const uint32_t *)(start + *size);
        if (!record_size(head))
            break;
        if (record_size(head) < 2 * RECORD_WORD || record_size(head) > left - *size)
            return false;
        *size += record_size(head);
        follows_exit = record_is_exit(head);
    }
    return true;
}

static bool pack_chunk(struct packer *packer, const struct chunk_header *chunk)
{
    struct chunk_header header = *chunk;
    size_t start = packer->size;
    make_room(packer, sizeof header);
    packer->size += sizeof header;
    /* Only a thread that fills whole segments can outrun the packer, or keep a reader waiting.
     * Short matches among its times would save little, and are slow to unpack. */
    bool is_quick = header.size == SEGMENT_SIZE;
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_minMatch, is_quick ? QUICK_MATCH : 0);
    ZSTD_CCtx_setParameter(packer->compressor, ZSTD_c_compressionLevel,
                           is_quick ? QUICK_LEVEL : THOROUGH_LEVEL);
    for (uint32_t at = sizeof header, size = 1; size; at += size) {
        const uint8_t *records = (const uint8_t *)chunk + at;
        if (!measure_block(records, header.size - at, &size) ||
            (size && !pack_block(packer, size, (const uint32_t *)records)))
            return false;
    }
    header.encoding = ENCODING_PACKED;
    header.packed_size = packer->size - start;
    memcpy(packer->out + start, &header, sizeof header);
    size_t padding = -packer->size % sizeof(uint64_t);
    memset(make_room(packer, padding), 0, padding);
    packer->size += padding;
    return true;
}

static bool pack_chunks(struct packer *packer, const uint8_t *segment, size_t size)
{
    for (size_t at = 0; at < size;) {
        const struct chunk_header *chunk = (const struct chunk_header *)(segment + at);
        if (size - at < sizeof *chunk)
            return false;
        if (!chunk->magic)
            break;
        ARRAY_PUSH(packer->places, (struct packed_place){at, packer->size});
        if (chunk_find_fault(chunk, ENCODING_PLAIN) || chunk->size > size - at ||
            !pack_chunk(packer, chunk))
            return false;
        at += chunk->size;
    }
    return true;
}

static bool write_all(int file, const void *bytes, size_t size)
{
    errno = ENOSPC; /* the cause of a short write, which sets none */
    return !size || TEMP_FAILURE_RETRY(write(file, bytes, size)) == (ssize_t)size;
}

static bool write_packed(struct packer *packer, int file)
{
    struct packed_header header = {PACKED_MAGIC, packer->places.count};
    size_t list_size = header.chunks * sizeof(struct packed_place);
    ARRAY_EACH(place, packer->places)
        place->packed_offset += sizeof header + list_size;
    return write_all(file, &header, sizeof header) &&
           write_all(file, packer->places.items, list_size) &&
           write_all(file, packer->out, packer->size);
}

bool segment_pack(int from, int to)
{
    struct stat status;
    if (fstat(from, &status) != 0)
        return false;
    size_t size = status.st_size;
    void *segment = size ? mmap(NULL, size, PROT_READ, MAP_SHARED, from, 0) : NULL;
    if (segment == MAP_FAILED)
        return false;
    struct packer packer = {.compressor = ZSTD_createCCtx()};
    if (!packer.compressor)
        memory_exhausted();
    ZSTD_CCtx_setParameter(packer.compressor, ZSTD_c_checksumFlag, 1);
    bool is_sound = size <= SEGMENT_SIZE && pack_chunks(&packer, segment, size);
    bool is_packed = is_sound && write_packed(&packer, to);
    int cause = is_sound ? errno : EBADMSG;
    if (segment)
        munmap(segment, size);
    ZSTD_freeCCtx(packer.compressor);
    free(packer.out);
    ARRAY_FREE(packer.places);
    errno = cause;
    return is_packed;
}
