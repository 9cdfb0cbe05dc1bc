#include "cli/launch/libraries.h"

#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct library_section library_section(Elf *elf, const char *name)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return (struct library_section){0};
    GElf_Shdr header;
    for (Elf_Scn *each = NULL; (each = elf_nextscn(elf, each));) {
        const char *own =
            gelf_getshdr(each, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        Elf_Data *data = own && strcmp(own, name) == 0 ? elf_rawdata(each, NULL) : NULL;
        if (data && data->d_buf)
            return (struct library_section){data->d_buf, (char *)data->d_buf + data->d_size};
    }
    return (struct library_section){0};
}

/* Its dynamic loader, which the caller frees; NULL if it is static, or no ELF file. */
static char *find_loader(const char *program, bool *is_elf)
{
    size_t count = 0;
    Elf *elf = elf_file_open(program);
    *is_elf = elf && elf_getphdrnum(elf, &count) == 0 && count;
    char *loader = NULL;
    GElf_Phdr part;
    for (size_t i = 0; !loader && i < count; i++) {
        bool names_it = gelf_getphdr(elf, (int)i, &part) && part.p_type == PT_INTERP;
        Elf_Data *name =
            names_it ? elf_getdata_rawchunk(elf, (int64_t)part.p_offset, part.p_filesz, ELF_T_BYTE)
                     : NULL;
        loader = name ? memory_copy(name->d_buf, name->d_size) : NULL;
    }
    elf_end(elf);
    return loader;
}

bool libraries_are_static(const char *program)
{
    bool is_elf;
    char *loader = find_loader(program, &is_elf);
    bool is_static = is_elf && !loader;
    free(loader);
    return is_static;
}

/* By way of the environment, so that the shell does not read the paths. */
static FILE *ask_loader(const char *loader, const char *program)
{
    setenv("XPUTRACE_LOADER", loader, true);
    setenv("XPUTRACE_PROGRAM", program, true);
    FILE *answer = popen(
        "exec \"$XPUTRACE_LOADER\" --list \"$XPUTRACE_PROGRAM\" 2>/dev/null </dev/null", "re");
    unsetenv("XPUTRACE_LOADER");
    unsetenv("XPUTRACE_PROGRAM");
    return answer;
}

file_names libraries_list(const char *program)
{
    bool is_elf;
    char *loader = find_loader(program, &is_elf), *line = NULL;
    FILE *answer = loader && strstr(loader, "/ld") ? ask_loader(loader, program) : NULL;
    file_names paths = {0};
    /* "\tlibOpenCL.so.1 => /usr/lib/libOpenCL.so.1 (0x…)" */
    for (size_t room = 0; answer && getline(&line, &room, answer) > 0;) {
        const char *arrow = strstr(line, " => "), *end = strrchr(line, '(');
        const char *path = arrow ? arrow + strlen(" => ") : line + strspn(line, "\t");
        if (end && end > path)
            ARRAY_PUSH(paths, memory_copy(path, end - 1 - path));
    }
    if (answer)
        pclose(answer);
    free(line);
    free(loader);
    return paths;
}

static bool is_linked_to(const char *program, const char *name)
{
    Elf *elf = elf_file_open(program);
    struct library_section names = library_section(elf, ".dynstr");
    bool is = names.start && memmem(names.start, names.end - names.start, name, strlen(name));
    elf_end(elf);
    return is;
}

static file_names list_candidates(const char *name)
{
    char *folders = memory_string(getenv("LD_LIBRARY_PATH"));
    file_names paths = {0};
    for (char *rest = folders; rest;) {
        const char *folder = strsep(&rest, ":");
        ARRAY_PUSH(paths, memory_format("%s/%s", *folder ? folder : ".", name));
    }
    free(folders);
    return paths;
}

char *libraries_find_runtime(const char *program, const char *user, const char *name)
{
    file_names paths =
        is_linked_to(program, user) ? libraries_list(program) : list_candidates(name);
    char *found = NULL;
    ARRAY_EACH(path, paths)
        if (!found && strcmp(basename(*path), name) == 0 && access(*path, R_OK) == 0)
            found = memory_string(*path);
    file_names_free(&paths);
    return found;
}
