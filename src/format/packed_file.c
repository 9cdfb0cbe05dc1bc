#include "format/packed_file.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"

enum { DISK_BLOCK = 4096 };

static bool write_frame(const char *path, const char *bytes, size_t size)
{
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    if (!compressor)
        memory_exhausted();
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, 1);
    size_t room = ZSTD_compressBound(size);
    char *frame = memory_resize(NULL, room, 1);
    size_t length = ZSTD_compress2(compressor, frame, room, bytes, size);
    int file = ZSTD_isError(length) ? -1 : file_create(path);
    bool is_written = file >= 0 && write(file, frame, length) == (ssize_t)length;
    ZSTD_freeCCtx(compressor);
    free(frame);
    return file >= 0 && close(file) == 0 && is_written;
}

size_t packed_file_replace(const char *path, const char *draft)
{
    struct error ignored;
    size_t size = file_size(path), got = 0;
    char *bytes = size > DISK_BLOCK ? file_read(path, PACKED_FILE_LIMIT, &got, &ignored) : NULL;
    char *packed = memory_format("%s" PACKED_SUFFIX, path);
    if (bytes && got == size && file_publish(draft, packed, write_frame(draft, bytes, size))) {
        unlink(path);
        size = file_size(packed);
    }
    free(packed);
    free(bytes);
    return size;
}

bool packed_file_exists(const char *path)
{
    char *packed = memory_format("%s" PACKED_SUFFIX, path);
    bool exists = access(path, F_OK) == 0 || access(packed, F_OK) == 0;
    free(packed);
    return exists;
}

static struct span unpack(const char *frame, size_t length, size_t limit)
{
    /* The values for an unknown size and for an error are above any limit. */
    size_t size = ZSTD_getFrameContentSize(frame, length);
    uint8_t *pages = size > limit ? MAP_FAILED
                                  : mmap(NULL, size + 1, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages != MAP_FAILED && ZSTD_decompress(pages, size, frame, length) == size)
        return (struct span){pages, size};
    if (pages != MAP_FAILED)
        munmap(pages, size + 1);
    return (struct span){0};
}

struct span packed_file_map(const char *path, size_t limit)
{
    struct error ignored;
    size_t length = 0;
    char *packed = memory_format("%s" PACKED_SUFFIX, path);
    char *frame = file_read(packed, ZSTD_compressBound(limit), &length, &ignored);
    struct span bytes = frame ? unpack(frame, length, limit) : (struct span){0};
    int cause = frame ? EBADMSG : ENOENT;
    free(frame);
    free(packed);
    errno = cause;
    return bytes;
}
