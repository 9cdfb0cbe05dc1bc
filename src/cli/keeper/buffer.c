#include "cli/keeper/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "cli/launch/job.h"
#include "format/clock.h"
#include "format/packed_file.h"
#include "format/recording.h"

enum { COPY_BLOCK = 64 << 10 };
enum { V9FS_MAGIC = 0x01021997, FUSE_MAGIC = 0x65735546 };

static bool is_remote(const char *path)
{
    static const uint32_t types[] = {
        0x6969,     /* NFS */
        0x0bd00bd0, /* Lustre */
        0x47504653, /* GPFS */
        0x19830326, /* BeeGFS */
        0x00c36400, /* Ceph */
        0xaad7aaea, /* PanFS */
        0x20030528, /* OrangeFS */
        0x517b,     /* SMB */
        0xff534d42, /* CIFS */
        0xfe534d42, /* SMB2 */
        0x5346414f, /* OpenAFS */
        0x6b414653, /* kAFS */
        0x01161970, /* GFS2 */
        0x7461636f, /* OCFS2 */
    };
    struct statfs system = {0};
    statfs(path, &system);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if ((uint32_t)system.f_type == types[i])
            return true;
    /* These serve clusters, but also a sandbox or a virtual machine its own host's disk. */
    return job_rank() >= 0 && (system.f_type == V9FS_MAGIC || system.f_type == FUSE_MAGIC);
}

const char *buffer_choose_parent(const char *folder)
{
    const char *parents[] = {file_temporary_folder(), P_tmpdir, "/dev/shm"};
    for (size_t i = 0; is_remote(folder) && i < COUNT_OF(parents); i++)
        if (access(parents[i], W_OK) == 0 && !is_remote(parents[i]))
            return parents[i];
    return NULL;
}

static int open_copy(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

/* A network file system may tell only at the close that it is full. */
static bool close_copy(int file, bool is_written)
{
    return file >= 0 && close(file) == 0 && is_written;
}

static bool write_at(int file, const void *bytes, size_t size, uint64_t offset)
{
    errno = ENOSPC; /* the cause of a short write, which sets none */
    return pwrite(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool write_page(const char *path, const void *page, size_t size)
{
    int file = open_copy(path);
    return close_copy(file, file >= 0 && write_at(file, page, size, 0));
}

bool buffer_copy_launch(const struct launch_page *page, const char *path, const char *buffer)
{
    struct launch_page copy = *page;
    copy.heartbeat = buffer ? clock_nanoseconds(CLOCK_REALTIME) : 0;
    snprintf(copy.buffer_folder, sizeof copy.buffer_folder, "%s", buffer ? buffer : "");
    return write_page(path, &copy, sizeof copy);
}

/* Adds what `from` has after `*copied`. */
static bool copy_rest(const char *from, const char *to, uint64_t *copied)
{
    size_t size = 0;
    int in = file_open(from, &size), out = size > *copied ? open_copy(to) : -1;
    uint64_t at = *copied;
    char block[COPY_BLOCK];
    for (ssize_t got; out >= 0 && at < size &&
                      (got = pread(in, block, sizeof block, (off_t)at)) > 0 &&
                      write_at(out, block, got, at);)
        at += got;
    if (in >= 0)
        close(in);
    if (close_copy(out, at >= size))
        *copied = at;
    return *copied >= size;
}

/* All ranks share one copy, so each has its draft in a folder of its own. */
static bool copy_schemas(const struct ward *ward, const char *folder)
{
    const char *buffer = ward->process->recording->path;
    file_names names = file_list(buffer, SCHEMA_SUFFIX);
    char *draft = memory_format("%s/schema", ward->home);
    bool are_there = true;
    ARRAY_EACH(name, names) {
        char *from = memory_format("%s/%s", buffer, *name),
             *to = memory_format("%s/%s", folder, *name);
        are_there &= packed_file_exists(to) ||
                     file_publish(draft, to, copy_rest(from, draft, &(uint64_t){0}));
        free(from);
        free(to);
    }
    free(draft);
    file_names_free(&names);
    return are_there;
}

/* Containers on two nodes may have the same host name and pid. */
static char *make_home(const struct ward *ward, const char *folder)
{
    const char *name = basename(ward->process->folder);
    int stem = (int)(strlen(name) - strlen(PROCESS_SUFFIX));
    const char *launch = ward->process->launch->name;
    char *home = memory_format("%s/%s", folder, name);
    for (uint64_t try = 0; mkdir(home, 0700) != 0; try++) {
        bool is_taken = errno == EEXIST;
        free(home);
        if (!is_taken)
            return NULL;
        home = memory_format("%s/%.*s.%08x" PROCESS_SUFFIX, folder, stem, name,
                             (uint32_t)hash_bytes(try, launch, strlen(launch)));
    }
    return home;
}

bool buffer_copy_table(struct ward *ward, const char *folder)
{
    if (!ward->home && !(ward->home = make_home(ward, folder)))
        return false;
    if (file_size(ward->process->table.path) == ward->table_copied)
        return true;
    char *path = memory_format("%s/" TABLE_FILE, ward->home);
    bool is_copied = copy_schemas(ward, folder) &&
                     copy_rest(ward->process->table.path, path, &ward->table_copied);
    free(path);
    return is_copied;
}

bool buffer_copy_control(struct ward *ward)
{
    struct control_page copy = ward->process->control;
    copy.runs_elsewhere = !ward_is_settled(ward);
    char *path = ward->home ? memory_format("%s/" CONTROL_FILE, ward->home) : NULL;
    bool is_copied = path && write_page(path, &copy, sizeof copy);
    free(path);
    return is_copied;
}

/* From the last block to the first, since a header or a length comes before what it vouches for. */
static bool write_changed_blocks(const char *path, const char *bytes, size_t size, uint64_t *hashes)
{
    int file = -1;
    bool is_written = true;
    for (size_t block = (size + COPY_BLOCK - 1) / COPY_BLOCK; is_written && block-- > 0;) {
        size_t at = block * COPY_BLOCK, length = size - at < COPY_BLOCK ? size - at : COPY_BLOCK;
        uint64_t hash = hash_bytes(0, bytes + at, length);
        if (hash == hashes[block])
            continue;
        if (file < 0)
            is_written = (file = open_copy(path)) >= 0 && ftruncate(file, (off_t)size) == 0;
        bool is_blank = !bytes[at] && memcmp(bytes + at, bytes + at + 1, length - 1) == 0;
        is_written = is_written && (is_blank || write_at(file, bytes + at, length, at));
        hashes[block] = hash;
    }
    return file < 0 ? is_written : close_copy(file, is_written);
}

bool buffer_copy_segment(const struct ward *ward, struct segment *segment)
{
    enum { BLOCKS = SEGMENT_SIZE / COPY_BLOCK };
    if (!ward->home)
        return false;
    if (!segment->copy_hashes)
        segment->copy_hashes = memory_zeroed(BLOCKS, sizeof *segment->copy_hashes);
    struct error ignored;
    size_t size = 0;
    char *from = segment_path_in(ward->process->folder, segment, SEGMENT_SUFFIX),
         *to = segment_path_in(ward->home, segment, SEGMENT_SUFFIX);
    char *bytes = file_read(from, SEGMENT_SIZE, &size, &ignored);
    bool is_copied = bytes && write_changed_blocks(to, bytes, size, segment->copy_hashes);
    if (!is_copied)
        memset(segment->copy_hashes, 0, BLOCKS * sizeof *segment->copy_hashes);
    free(bytes);
    free(from);
    free(to);
    return is_copied;
}
