#include "recorder/nvtx/names.h"

#include <errno.h>

#include "base/hash.h"
#include "recorder/capture.h"
#include "recorder/utf8.h"

enum { MESSAGE_TYPE_OFFSET = 32, MESSAGE_OFFSET = 40 };
enum { MESSAGE_ASCII = 1, MESSAGE_WIDE, MESSAGE_REGISTERED };

/* A fork empties this, since another thread may be in the middle of it. The strings stay. */
static struct kept_names {
    pthread_mutex_t lock;
    struct set by_hash;
    struct arena arena;
} * kept;

__attribute__((constructor)) static void make_kept(void)
{
    int saved = errno;
    kept = storage_pages_until_fork(sizeof *kept);
    errno = saved;
}

const char *name_from_wide(struct name_buffer *buffer, const wchar_t *wide)
{
    char *end = buffer->text;
    uint32_t point;
    for (uint64_t at = (uint64_t)wide; end + UTF8_LONGEST < buffer->text + sizeof buffer->text &&
                                       (point = capture_peek(at, sizeof *wide, 0));
         at += sizeof *wide)
        end = utf8_append(end, point);
    *end = '\0';
    return end > buffer->text ? buffer->text : NULL;
}

const char *name_from_attributes(struct name_buffer *buffer, const void *attributes)
{
    uint32_t type = capture_peek((uint64_t)attributes + MESSAGE_TYPE_OFFSET, sizeof type, 0);
    uint64_t message = capture_peek((uint64_t)attributes + MESSAGE_OFFSET, sizeof message, 0);
    if (type == MESSAGE_WIDE)
        return name_from_wide(buffer, (const wchar_t *)message);
    return type == MESSAGE_ASCII || type == MESSAGE_REGISTERED ? (const char *)message : NULL;
}

static const char *find_or_copy(const char *name, size_t length)
{
    uint64_t hash = hash_bytes(0, name, length);
    pthread_mutex_lock(&kept->lock);
    char *copy = (char *)set_find(&kept->by_hash, hash);
    if (!copy && (copy = arena_allocate(&kept->arena, length + 1)))
        set_add(&kept->by_hash, hash, (uint64_t)memcpy(copy, name, length));
    pthread_mutex_unlock(&kept->lock);
    return copy;
}

const char *name_copy(struct name_buffer *buffer, const char *name)
{
    size_t length = 0;
    while (length + 1 < sizeof buffer->text &&
           (buffer->text[length] = (char)capture_peek((uint64_t)name + length, 1, 0)))
        length++;
    buffer->text[length] = '\0';
    return buffer->text;
}

const char *name_keep(const char *name)
{
    struct name_buffer buffer = {0};
    size_t length = strlen(name_copy(&buffer, name));
    int saved = errno;
    const char *copy = name && kept ? find_or_copy(buffer.text, length) : NULL;
    errno = saved;
    return copy;
}
