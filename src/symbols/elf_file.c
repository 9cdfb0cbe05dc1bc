#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"

#define DEBUG_ROOT "/usr/lib/debug"

Elf *elf_file_open(const char *path)
{
    /* The path comes from a recording. To open a device or a pipe could block or have effects. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0) {
        elf_end(elf);
        elf = NULL;
    }
    close(descriptor);
    return elf;
}

static struct build_id build_id_of(Elf *elf)
{
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    return (struct build_id){bytes, size > 0 ? size : 0};
}

bool elf_file_has_build_id(Elf *elf, struct build_id expected)
{
    struct build_id actual = build_id_of(elf);
    return expected.size == 0 ||
           (actual.size == expected.size && memcmp(actual.bytes, expected.bytes, actual.size) == 0);
}

/* A debug file is known by its module's build id, or failing that by a CRC-32 of all of it. */
static bool belongs(Elf *debug, struct build_id build_id, uint32_t checksum)
{
    if (build_id.size > 0)
        return elf_file_has_build_id(debug, build_id);
    size_t size = 0;
    const char *bytes = elf_rawfile(debug, &size);
    return bytes && crc32_z(0, (const uint8_t *)bytes, size) == checksum;
}

/* Takes the paths, of which any may be NULL, and hands back the one that it opened. */
static Elf *open_first(char **paths, size_t count, struct build_id build_id, uint32_t checksum,
                       char **opened_path)
{
    Elf *found = NULL;
    for (size_t i = 0; i < count; i++) {
        Elf *candidate = paths[i] && !found ? elf_file_open(paths[i]) : NULL;
        if (candidate && belongs(candidate, build_id, checksum)) {
            found = candidate;
            *opened_path = paths[i];
        } else {
            elf_end(candidate);
            free(paths[i]);
        }
    }
    return found;
}

static char *path_by_build_id(struct build_id build_id)
{
    if (build_id.size == 0)
        return NULL;
    char *digits = memory_zeroed(build_id.size + 1, 2);
    for (size_t i = 0; i < build_id.size; i++)
        snprintf(digits + 2 * i, 3, "%02x", build_id.bytes[i]);
    char *path = memory_format(DEBUG_ROOT "/.build-id/%.2s/%s.debug", digits, digits + 2);
    free(digits);
    return path;
}

/* With its final slash. Links are followed, since a debug file lies beside the real one. */
static char *directory_of(const char *path)
{
    char *real = realpath(path, NULL);
    if (!real)
        return memory_string("/");
    strrchr(real, '/')[1] = '\0';
    return real;
}

Elf *elf_file_open_debug(Elf *elf, const char *path, char **debug_path)
{
    GElf_Word checksum = 0;
    const char *name = dwelf_elf_gnu_debuglink(elf, &checksum);
    struct build_id build_id = build_id_of(elf);
    char *paths[4] = {path_by_build_id(build_id)};
    if (name) {
        /* Beside the module comes last, as the link may give the module's own name. */
        char *directory = directory_of(path);
        paths[1] = memory_format("%s.debug/%s", directory, name);
        paths[2] = memory_format(DEBUG_ROOT "%s%s", directory, name);
        paths[3] = memory_format("%s%s", directory, name);
        free(directory);
    }
    return open_first(paths, COUNT_OF(paths), build_id, checksum, debug_path);
}

Elf *elf_file_open_by_build_id(struct build_id build_id, char **debug_path)
{
    return open_first((char *[]){path_by_build_id(build_id)}, 1, build_id, 0, debug_path);
}

Elf *elf_file_open_supplement(const char *referrer, const char *name, struct build_id build_id)
{
    char *directory = directory_of(referrer);
    char *paths[] = {path_by_build_id(build_id),
                     memory_format("%s%s", name[0] == '/' ? "" : directory, name)};
    char *opened_path = NULL;
    Elf *supplement = open_first(paths, COUNT_OF(paths), build_id, 0, &opened_path);
    free(opened_path);
    free(directory);
    return supplement;
}
