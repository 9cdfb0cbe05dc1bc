#include "model/places/places.h"

#include "base/hash.h"
#include "model/places/lines.h"
#include "model/places/python_frames.h"
#include "text/text.h"

struct places {
    const struct frame_filter *filter;
    struct lines *lines;
    struct map known;
    struct map python_strings;
};

struct places *places_new(const struct frame_filter *filter)
{
    struct places *places = NEW(struct places);
    *places = (struct places){.filter = filter, .lines = lines_new(filter)};
    return places;
}

static void place_free(void *pointer)
{
    struct place *place = pointer;
    ARRAY_FREE(place->frames);
    free(place->source);
    free(place->callee);
    free(place->front_call);
    free(place->site_function);
    free(place->site_file);
    free(place);
}

void places_forget(struct places *places)
{
    map_clear(&places->known, place_free);
}

void places_free(struct places *places)
{
    places_forget(places);
    map_clear(&places->python_strings, free);
    lines_free(places->lines);
    free(places);
}

static const char *why_no_line(enum module_state state)
{
    static const char *const reasons[] = {
        [MODULE_HAS_LINES] = "build this file with -g for source lines",
        [MODULE_NO_LINES] = "build with -g for source lines",
        [MODULE_REBUILT] = "the file was rebuilt after the recording, so its lines are not shown",
        [MODULE_MISSING] = "the file is no longer there, so its lines are not shown",
        [MODULE_UNREADABLE] = "the file cannot be read, so its lines are not shown",
    };
    return reasons[state];
}

static void add_frames(struct places *places, struct place *place, struct process *process,
                       const struct module *module, uint64_t address)
{
    struct resolved found = lines_resolve(places->lines, process, module, address);
    for (const struct frame *frame = found.frames; frame < found.frames + found.count; frame++) {
        if (!place->frames.count && frame->owner == FRAME_SYSTEM)
            continue;
        if (frame->owner == FRAME_USER && !place->why_no_line && module->path)
            place->why_no_line = why_no_line(found.state);
        ARRAY_PUSH(place->frames, *frame);
        /* Inside the call instruction, so that addr2line gives the call's own line. */
        ARRAY_LAST(place->frames).offset -= frame->offset > 0;
    }
}

static bool is_stub_of(const char *stub, const char *function)
{
    size_t length = strcspn(function, "<");
    const char *name = function + length;
    while (name > function && name[-1] != ':')
        name--;
    length -= name - function;
    char *mangled = memory_format("%zu%.*s", length, (int)length, name),
         *plain = memory_format("_device_stub_%.*s<", (int)length, name);
    bool is = strstr(stub, "_device_stub_") && (strstr(stub, mangled) || strstr(stub, plain));
    free(mangled);
    free(plain);
    return is;
}

/* For a launch, nvcc writes a host function that has the kernel's own name and line. It calls a
 * stub whose name holds the kernel's. */
static void hide_launch_stubs(struct place *place)
{
    for (size_t i = 1; i < place->frames.count; i++) {
        struct frame *frame = &place->frames.items[i];
        if (frame->owner == FRAME_USER && frame->function && frame[-1].function &&
            is_stub_of(frame[-1].function, frame->function)) {
            frame->owner = FRAME_WRAPPER;
            return;
        }
    }
}

/* Without the marks of its variant, which the user did not write. */
static char *name_front_call(const char *name)
{
    if (!name)
        return NULL;
    name += strspn(name, "_");
    return memory_copy(name, strcspn(name, "_"));
}

static void find_caller(struct place *place)
{
    const struct frame *first = place->frames.items, *end = first + place->frames.count,
                       *past = first;
    if (first == end) {
        place->caller = FRAME_SYSTEM;
        return;
    }
    while (past < end && (past->owner == FRAME_RUNTIME || past->owner == FRAME_FRONT))
        past++;
    bool has_front =
        past > first && past < end && past[-1].owner == FRAME_FRONT && past->owner != FRAME_SYSTEM;
    place->caller_frame = has_front ? past : first;
    place->caller =
        place->caller_frame->owner == FRAME_FRONT ? FRAME_RUNTIME : place->caller_frame->owner;
    place->front_call = has_front ? name_front_call(past[-1].function) : NULL;
    for (; past < end && past->owner != FRAME_USER; past++)
        place->is_in_pool |= past->owner == FRAME_POOL;
}

static void add_stack(struct places *places, struct place *place, struct process *process,
                      uint32_t number)
{
    struct table *table = &process->table;
    struct table_stack stack;
    size_t depth;
    if (!lines_read_stack(table, number, &stack, &depth))
        return;
    place->has_stack = true;
    for (size_t i = 0; i < depth; i++) {
        struct module module;
        if (!table_module_at(table, number, stack.addresses[i], &module))
            module = (struct module){0};
        add_frames(places, place, process, &module, stack.addresses[i]);
    }
    hide_launch_stubs(place);
    bool has_others = false;
    ARRAY_EACH(frame, place->frames)
        has_others |= frame->owner == FRAME_USER || frame->owner == FRAME_WRAPPER ||
                      frame->owner == FRAME_POOL;
    place->is_all_runtime = stack.complete && !has_others;
}

static struct frame *first_of(const struct place *place, enum frame_owner owner)
{
    ARRAY_EACH(frame, place->frames)
        if (frame->owner == owner)
            return frame;
    return NULL;
}

/* With no frame of the user's, a library's is the nearest; a Python line says most. */
static const struct frame *choose_location(const struct place *place)
{
    if (first_of(place, FRAME_USER))
        return first_of(place, FRAME_USER);
    ARRAY_EACH(frame, place->frames)
        if (frame_is_python(frame))
            return frame;
    ARRAY_EACH(frame, place->frames)
        if (frame->owner == FRAME_WRAPPER || frame->owner == FRAME_POOL)
            return frame;
    return NULL;
}

/* Where DWARF has no line for the user's frame, the runtime's own location gives one. */
static void add_site(struct places *places, struct place *place, struct table *table,
                     uint32_t number)
{
    struct table_site site;
    struct frame *own = first_of(place, FRAME_USER);
    if ((own && own->line) || !table_read(table, number, TABLE_SITE, &site, sizeof site))
        return;
    const char *function = table_text(table, site.function, TABLE_BYTES, 0);
    /* For some launches the runtime gives the kernel's type in the function's place. */
    if (function && strncmp(function, "typeinfo name", strlen("typeinfo name")) != 0)
        place->site_function = memory_string(function);
    place->site_file = memory_string(table_text(table, site.file, TABLE_BYTES, 0));
    struct frame frame = {
        .function = place->site_function, .file = place->site_file, .line = site.line};
    if (frame_filter_owner(places->filter, &frame) != FRAME_USER)
        return;
    if (!own) {
        ARRAY_PUSH(place->frames, frame);
        return;
    }
    own->file = frame.file;
    own->line = frame.line;
    own->function = frame.function ? frame.function : own->function;
}

/* Without template arguments, and without inline namespaces such as `_V1::`. NULL for a library's
 * inner function, which is all that a tail call leaves on the stack. */
static char *name_callee(const struct place *place)
{
    const char *name = place->location > place->frames.items ? place->location[-1].function : NULL;
    if (!name || !strstr(name, "::") || strstr(name, "detail::") || strstr(name, "operator") ||
        strchr(name, '{'))
        return NULL;
    struct text text = {0};
    for (int depth = 0; *name; name++) {
        if (!depth && strncmp(name, "::_", 3) == 0 && strstr(name + 2, "::"))
            name = strstr(name + 2, "::");
        depth += *name == '<';
        if (!depth)
            text_char(&text, *name);
        depth -= *name == '>';
    }
    return text_take(&text);
}

static uint64_t hash_frame(uint64_t hash, const struct frame *frame)
{
    return hash_mix(hash_text(hash_text(hash, frame->module), frame->file),
                    frame->line ? frame->line : frame->offset);
}

/* Only the user's frames count: an unrolled loop, or two ways through a runtime, are one place. */
static uint64_t hash_frames(const struct place *place)
{
    uint64_t hash = 0;
    bool has_own = first_of(place, FRAME_USER);
    ARRAY_EACH(frame, place->frames)
        if (frame->owner == FRAME_USER || !has_own)
            hash = hash_frame(hash, frame);
    return hash;
}

const struct place *places_find(struct places *places, struct process *process, uint32_t stack,
                                uint32_t site)
{
    const uint64_t key[] = {(uintptr_t)process, (uint64_t)stack << 32 | site};
    struct place **slot = (struct place **)map_slot(&places->known, key, sizeof key);
    if (*slot)
        return *slot;
    struct place *place = *slot = NEW(struct place);
    add_stack(places, place, process, python_frames_native(&process->table, stack));
    python_frames_add(place, &process->table, stack, places->filter, &places->python_strings);
    add_site(places, place, &process->table, site);
    find_caller(place);
    place->location = choose_location(place);
    place->hash = hash_frames(place);
    if (place->location) {
        place->source = lines_source(places->lines, process, place->location);
        place->has_source_file = lines_has_source_file(process, place->location);
        place->callee = frame_is_python(place->location) ? NULL : name_callee(place);
        if (frame_is_python(place->location))
            place->why_no_line = NULL;
    }
    return place;
}

uint64_t frame_line_hash(const struct frame *frame)
{
    return hash_frame(0, frame);
}

const struct frame *place_caller_of(const struct place *place, const struct frame *frame)
{
    while (frame && ++frame < place->frames.items + place->frames.count)
        if (frame->owner == FRAME_USER && (frame->function || frame->line))
            return frame;
    return NULL;
}

uint64_t place_line_hash(const struct place *place)
{
    return place->location ? frame_line_hash(place->location) : place->hash;
}

const char *place_written_call(const struct place *place, const struct function *function)
{
    return function->schema->is_driven ? place->callee : place->front_call;
}
