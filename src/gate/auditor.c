/* Watches libraries being loaded, and gives a runtime's functions their stubs. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>

#include "format/layout.h"
#include "gate/gate.h"
#include "gate/image.h"
#include "gate/tls_room.h"

#define EXPORTED __attribute__((visibility("default")))

static const struct runtime {
    const char *soname, *prefix; /* a capital follows the prefix */
    const char *unless;          /* a word that shows that it loads the recorder itself */
} runtimes[GATE_KINDS] = {
    [GATE_CUDA] = {"libcuda.so", "cu", NULL},
    [GATE_CUPTI] = {"libcupti.so", "cupti", NULL},
    [GATE_LEVEL_ZERO] = {"libze_loader.so", "ze", NULL},
    [GATE_OPENCL] = {"libOpenCL.so", "cl", "OPENCL_LAYERS"},
};

/* stubs.S */
extern char gate_stubs[], gate_first_call[];
void *gate_targets[GATE_LIBRARIES * GATE_FUNCTIONS];
void *gate_bind(unsigned number);

/* The loader's lock is held while these change. */
static struct gate gate;
static struct watched {
    const struct link_map *map;
    Elf64_Sym *symbols;
    size_t size;
    bool is_closing;
} watched[GATE_LIBRARIES];
static const struct link_map *program;
static bool has_started;

static bool is_api_function(const Elf64_Sym *symbol, const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
           strncmp(name, prefix, length) == 0 && name[length] >= 'A' && name[length] <= 'Z';
}

/* In a copy of the symbol table, so that no page of the library's code becomes writable. */
static void redirect(const struct image *image, enum gate_kind kind, size_t place)
{
    size_t count = image_symbol_count(image), size = count * sizeof(Elf64_Sym);
    Elf64_Sym *symbols =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (symbols == MAP_FAILED)
        return;
    memcpy(symbols, (const void *)image->symbols->d_un.d_ptr, size);
    struct gate_library *library = &gate.libraries[place];
    library->kind = kind;
    library->count = 0;
    for (Elf64_Sym *symbol = symbols; symbol < symbols + count && library->count < GATE_FUNCTIONS;
         symbol++) {
        const char *name = image->strings + symbol->st_name;
        if (!is_api_function(symbol, name, runtimes[kind].prefix))
            continue;
        size_t number = place * GATE_FUNCTIONS + library->count;
        char *stub = gate_stubs + number * GATE_STUB_SIZE;
        library->functions[library->count++] =
            (struct gate_function){name, (void *)(image->map->l_addr + symbol->st_value), stub};
        gate_targets[number] = gate_first_call;
        symbol->st_value = (uintptr_t)stub - image->map->l_addr;
    }
    image->symbols->d_un.d_ptr = (uintptr_t)symbols;
    watched[place] = (struct watched){image->map, symbols, size, false};
    /* Release, paired with the acquire in the recorder's binding_library. */
    __atomic_store_n(&library->path, image->map->l_name, __ATOMIC_RELEASE);
}

static void consider(const struct image *image)
{
    size_t place = 0;
    while (place < GATE_LIBRARIES && watched[place].map)
        place++;
    for (enum gate_kind kind = 0; kind < GATE_KINDS && place < GATE_LIBRARIES; kind++) {
        const struct runtime *runtime = &runtimes[kind];
        if (strncmp(image->soname, runtime->soname, strlen(runtime->soname)) == 0 &&
            !(runtime->unless && image_mentions(image, runtime->unless)))
            redirect(image, kind, place);
    }
}

EXPORTED unsigned la_version(unsigned version)
{
    /* The program may change its environment, or write over it, before its first call. */
    static char launch[PATH_MAX];
    const char *path = secure_getenv(LAUNCH_VARIABLE);
    if (path && strlen(path) < sizeof launch)
        gate.launch = memcpy(launch, path, strlen(path) + 1);
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* It asks for no report of bindings, so calls between other libraries are not slowed. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t namespace, uintptr_t *cookie)
{
    (void)cookie;
    struct image image;
    if (!program)
        program = map;
    if (namespace != LM_ID_BASE || !image_open(&image, map))
        return 0;
    if (!has_started)
        tls_room_take(image_tls_size(&image));
    consider(&image);
    return 0;
}

EXPORTED unsigned la_objclose(uintptr_t *cookie)
{
    for (size_t place = 0; place < GATE_LIBRARIES; place++)
        watched[place].is_closing |= (uintptr_t)watched[place].map == *cookie;
    return 0;
}

static bool is_loaded(const struct link_map *wanted)
{
    const struct link_map *map = program;
    while (map && map != wanted)
        map = map->l_next;
    return map;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED void la_activity(uintptr_t *cookie, unsigned activity)
{
    (void)cookie;
    if (activity != LA_ACT_CONSISTENT)
        return;
    has_started = true;
    /* At exit a library is closed too, but stays in the list, and may still be called. */
    for (size_t place = 0; place < GATE_LIBRARIES; place++) {
        struct watched *library = &watched[place];
        if (!library->is_closing || is_loaded(library->map))
            continue;
        gate.libraries[place].path = NULL;
        munmap(library->symbols, library->size);
        *library = (struct watched){0};
    }
}

/* It lies beside the gate. NULL if it cannot be loaded; calls then go straight to the runtime. */
static gate_bind_function *load_recorder(void)
{
    Dl_info own;
    char path[PATH_MAX];
    if (!dladdr(&gate, &own))
        return NULL;
    snprintf(path, sizeof path, "%.*s" RECORDER_NAME,
             (int)(basename(own.dli_fname) - own.dli_fname), own.dli_fname);
    void *recorder = dlmopen(LM_ID_BASE, path, RTLD_NOW);
    return recorder ? dlsym(recorder, GATE_BIND_NAME) : NULL;
}

void *gate_bind(unsigned number)
{
    static gate_bind_function *known;
    /* Acquire, paired with the release below: the recorder's constructors have run. */
    gate_bind_function *bind = __atomic_load_n(&known, __ATOMIC_ACQUIRE);
    if (!bind)
        __atomic_store_n(&known, bind = load_recorder(), __ATOMIC_RELEASE);
    const struct gate_library *library = &gate.libraries[number / GATE_FUNCTIONS];
    const struct gate_function *function = &library->functions[number % GATE_FUNCTIONS];
    struct gate_binding binding =
        bind ? bind(&gate, library, function) : (struct gate_binding){function->real, true};
    if (binding.is_lasting)
        __atomic_store_n(&gate_targets[number], binding.target, __ATOMIC_RELEASE);
    return binding.target;
}
