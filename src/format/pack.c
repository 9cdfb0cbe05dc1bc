#include "format/pack.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/array.h"

enum {
    /* A block ends after an exit once it is this large, so that few calls span two. */
    BLOCK_SIZE = 48 << 10,
    BLOCK_LIMIT = 2 * BLOCK_SIZE + RECORD_SIZE_LIMIT,
    MODEL_BITS = 8,
    TIME_BYTES = 4,
};

/* A record is stored as its difference from the last one of the block that has the same head. */
typedef const uint32_t *record_models[1 << MODEL_BITS];

static inline const uint32_t *exchange_model(record_models models, const uint32_t *record)
{
    const uint32_t **slot = &models[record[0] * 0x9e3779b1 >> (32 - MODEL_BITS)], *model = *slot;
    *slot = record;
    return model && model[0] == record[0] ? model : NULL;
}

static inline bool is_timed(uint32_t head)
{
    return head >> RECORD_KIND_SHIFT >= RECORD_FIRST_TIMED;
}

static size_t block_room(const struct block_header *block)
{
    return block->size + (size_t)TIME_BYTES * block->times;
}

typedef uint32_t four __attribute__((vector_size(16), aligned(4), may_alias));

static inline void subtract_words(uint32_t *out, const uint32_t *from, const uint32_t *less,
                                  size_t count)
{
    for (; count >= 4; count -= 4, out += 4, from += 4, less += 4)
        *(four *)out = *(const four *)from - *(const four *)less;
    while (count--)
        out[count] = from[count] - less[count];
}

/* Times are noise among the rest, so their steps go after the records, a byte of each at a time. */
static void take_differences(const struct block_header *block, const uint32_t *record,
                             uint32_t *out)
{
    record_models models = {0};
    uint8_t *steps = (uint8_t *)out + block->size;
    const uint32_t *end = record + block->size / RECORD_WORD;
    for (uint32_t words, time = 0; record < end; record += words, out += words) {
        words = record_size(record[0]) / RECORD_WORD;
        const uint32_t *model = words > 2 ? exchange_model(models, record) : NULL;
        out[0] = record[0];
        out[1] = is_timed(record[0]) ? 0 : record[1];
        if (model)
            subtract_words(out + 2, record + 2, model + 2, words - 2);
        else if (words > 2)
            memcpy(out + 2, record + 2, (words - 2) * sizeof *out);
        if (!is_timed(record[0]))
            continue;
        for (size_t byte = 0; byte < TIME_BYTES; byte++)
            steps[byte * block->times] = (record[1] - time) >> 8 * byte;
        time = record[1];
        steps++;
    }
}

static inline void add_words(uint32_t *sum, const uint32_t *more, size_t count)
{
    typedef uint32_t two __attribute__((vector_size(8), aligned(4), may_alias));
    for (; count >= 4; count -= 4, sum += 4, more += 4)
        *(four *)sum += *(const four *)more;
    if (count & 1)
        sum[count - 1] += more[count - 1];
    if (count & 2)
        *(two *)sum += *(const two *)more;
}

static bool add_differences(const struct block_header *block, uint32_t *record)
{
    record_models models = {0};
    const size_t times = block->times;
    const uint8_t *steps = (const uint8_t *)record + block->size, *last = steps + times;
    uint32_t time = 0;
    for (size_t words, left = block->size / RECORD_WORD; left; left -= words, record += words) {
        const uint32_t head = record[0], *model;
        if ((words = record_size(head) / RECORD_WORD) > left || words < 2)
            return false;
        if (words > 2 && (model = exchange_model(models, record)))
            add_words(record + 2, model + 2, words - 2);
        if (!is_timed(head))
            continue;
        if (steps == last)
            return false;
        record[1] = time += steps[0] | steps[times] << 8 | steps[2 * times] << 16 |
                            (uint32_t)steps[3 * times] << 24;
        steps++;
    }
    return true;
}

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
    block->room = block_room(header);
    *place += sizeof *header + header->packed_size;
    return header->packed_size <= left - sizeof *header && header->size <= BLOCK_LIMIT &&
           header->size % RECORD_WORD == 0 && header->times <= header->size / RECORD_TIMED_HEAD &&
           passed + header->size <= chunk->header->size;
}

bool block_unpack(const struct block *block, uint32_t *records)
{
    return ZSTD_decompressDCtx(own_decompressor(), records, block->room, block->frame,
                               block->header.packed_size) == block->room &&
           add_differences(&block->header, records);
}

struct packer {
    ZSTD_CCtx *compressor;
    uint32_t *differences;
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

static bool pack_block(struct packer *packer, struct block_header block, const uint32_t *records)
{
    take_differences(&block, records, packer->differences);
    /* The parts are unlike, so each gets a code table of its own. */
    const size_t ends[] = {block.size, block.size + block.times, block_room(&block)};
    size_t bound = ZSTD_compressBound(block_room(&block)) + COUNT_OF(ends) * ZSTD_compressBound(0);
    uint8_t *start = make_room(packer, sizeof block + bound);
    ZSTD_outBuffer out = {start + sizeof block, bound, 0};
    ZSTD_inBuffer in = {packer->differences, 0, 0};
    ZSTD_CCtx_setPledgedSrcSize(packer->compressor, block_room(&block));
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        in.size = ends[i];
        if (ZSTD_compressStream2(packer->compressor, &out, &in,
                                 i + 1 < COUNT_OF(ends) ? ZSTD_e_flush : ZSTD_e_end) != 0)
            return false;
    }
    block.packed_size = out.pos;
    memcpy(start, &block, sizeof block);
    packer->size += sizeof block + out.pos;
    return true;
}

/* The records from `start` on that go in one block. False if one of them is damaged. */
static bool measure_block(const uint8_t *start, size_t left, struct block_header *block)
{
    *block = (struct block_header){0};
    bool follows_exit = false;
    while (block->size < (follows_exit ? BLOCK_SIZE : 2 * BLOCK_SIZE) && block->size < left) {
        uint32_t head = *(const uint32_t *)(start + block->size), size = record_size(head);
        if (!size)
            break;
        if (size < 2 * RECORD_WORD || size > left - block->size)
            return false;
        block->size += size;
        block->times += is_timed(head);
        follows_exit = is_timed(head) && (head >> RECORD_KIND_SHIFT & 1);
    }
    return true;
}

static bool pack_chunk(struct packer *packer, const struct chunk_header *chunk)
{
    struct chunk_header header = *chunk;
    size_t start = packer->size;
    make_room(packer, sizeof header);
    packer->size += sizeof header;
    struct block_header block;
    for (size_t at = sizeof header;; at += block.size) {
        const uint8_t *records = (const uint8_t *)chunk + at;
        if (!measure_block(records, header.size - at, &block) ||
            (block.size && !pack_block(packer, block, (const uint32_t *)records)))
            return false;
        if (!block.size)
            break;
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
    struct packer packer = {.compressor = ZSTD_createCCtx(),
                            .differences = memory_resize(NULL, BLOCK_LIMIT, 2)};
    if (!packer.compressor)
        memory_exhausted();
    ZSTD_CCtx_setParameter(packer.compressor, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(packer.compressor, ZSTD_c_checksumFlag, 1);
    bool is_sound = size <= SEGMENT_SIZE && pack_chunks(&packer, segment, size);
    bool is_packed = is_sound && write_packed(&packer, to);
    int cause = is_sound ? errno : EBADMSG;
    if (segment)
        munmap(segment, size);
    ZSTD_freeCCtx(packer.compressor);
    free(packer.differences);
    free(packer.out);
    ARRAY_FREE(packer.places);
    errno = cause;
    return is_packed;
}
