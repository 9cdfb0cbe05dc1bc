#include "symbols/store.h"

#include <sys/stat.h>
#include <time.h>

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* The latest of times if there is no such file. */
static uint64_t time_modified(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? nanoseconds(status.st_mtim) : UINT64_MAX;
}

bool used_file_is_unchanged(const struct used_file *used)
{
    return time_modified(used->path) <= used->time;
}

static struct stored_file **versions_of(struct store *store, const struct used_file *used)
{
    return (struct stored_file **)build_slot(&store->files, used->path, used->build_id);
}

struct stored_file *store_find(struct store *store, const struct used_file *used)
{
    struct stored_file *file = *versions_of(store, used);
    while (file && !used->build_id.size &&
           (used->time < file->first.time || used->time > file->last_seen))
        file = file->other_version;
    return file;
}

struct stored_file *store_version(struct store *store, const struct used_file *first,
                                  uint64_t last_seen)
{
    struct stored_file **file = versions_of(store, first);
    while (*file && (*file)->first.time != first->time)
        file = &(*file)->other_version;
    if (!*file) {
        struct build_id id = first->build_id;
        *file = NEW(struct stored_file);
        (*file)->first =
            (struct used_file){memory_string(first->path),
                               {id.size ? memory_copy(id.bytes, id.size) : NULL, id.size},
                               first->time};
    }
    if (last_seen > (*file)->last_seen)
        (*file)->last_seen = last_seen;
    return *file;
}

struct stored_file *store_add(struct store *store, const struct used_file *used)
{
    struct stored_file *known = store_find(store, used);
    if (known)
        return known;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct used_file first = {used->path, used->build_id,
                              used->build_id.size ? 0 : time_modified(used->path)};
    return first.time <= used->time ? store_version(store, &first, nanoseconds(now)) : NULL;
}

struct stored_item *store_item(struct stored_file *file, uint64_t number)
{
    struct stored_item **item = (struct stored_item **)map_slot_number(&file->items, number);
    if (!*item)
        *(*item = NEW(struct stored_item)) = (struct stored_item){.number = number};
    return *item;
}

static void free_item(void *value)
{
    struct stored_item *item = value;
    frame_list_free(&item->list);
    free(item->text);
    free(item);
}

static void free_versions(void *value)
{
    for (struct stored_file *file = value, *next; file; file = next) {
        next = file->other_version;
        map_clear(&file->items, free_item);
        free((char *)file->first.path);
        free((uint8_t *)file->first.build_id.bytes);
        free(file);
    }
}

void store_free(struct store *store)
{
    map_clear(&store->files, free_versions);
}
