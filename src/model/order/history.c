#include "model/order/history.h"

/* Footprints are sorted by the power of 4 of their length, then by start. So a search for overlaps
 * has to go back, in each class, only as far as its longest footprint. */
enum { SIZE_CLASSES = 33 };
/* A search gives up after so many that are ordered and yet must stay, to keep the time linear. */
enum { ORDERED_LIMIT = 1024 };

struct footprint_set {
    RB_HEAD(footprint_tree, footprint) tree;
    size_t count;
    uint64_t classes; /* a bit for each that is in use */
    uint64_t longest[SIZE_CLASSES];
    /* A command that follows all in the set, or NULL. What follows it needs no search. */
    struct command *guard;
};

struct history {
    struct footprint_set reads, writes;
};

static int compare_footprints(const struct footprint *a, const struct footprint *b)
{
    if (a->size_class != b->size_class)
        return COMPARE(a->size_class, b->size_class);
    if (a->access.region.start != b->access.region.start)
        return COMPARE(a->access.region.start, b->access.region.start);
    uint64_t a_id = a->command ? a->command->id : 0, b_id = b->command ? b->command->id : 0;
    return a_id != b_id ? COMPARE(a_id, b_id) : COMPARE((uintptr_t)a, (uintptr_t)b);
}

RB_GENERATE_INTERNAL(footprint_tree, footprint, by_start, compare_footprints,
                     __attribute__((unused)) static)

static void set_guard(struct footprint_set *set, struct command *guard)
{
    struct command *old = set->guard;
    set->guard = command_hold(guard);
    command_drop(old);
}

static void take_out(struct footprint *footprint)
{
    struct footprint_set *set = footprint->set;
    if (!set)
        return;
    RB_REMOVE(footprint_tree, &set->tree, footprint);
    footprint->set = NULL;
    if (--set->count == 0) {
        set->classes = 0;
        set_guard(set, NULL);
    }
}

static bool is_before(const struct command *earlier, const struct command *command)
{
    return earlier == command || clock_covers(command ? command->before : NULL, earlier);
}

/* Whether all that would clash with the earlier access clashes as surely with the later one. Then
 * the earlier can go, if it is ordered before: what is not after it is not after the later either.
 */
static bool stands_for(const struct access *later, const struct access *earlier)
{
    if (access_is_kernels(later) && (!access_is_kernels(earlier) || later->route > earlier->route ||
                                     later->region.start != earlier->region.start))
        return false;
    return (later->mode == ACCESS_WRITE || earlier->mode == ACCESS_READ) &&
           later->object == earlier->object && region_covers(&later->region, &earlier->region);
}

/* Of a kernel's pointer only the first byte is known to be touched, so nothing else can clash. In a
 * framework's pool all the rest would overlap every other pointer. */
static struct region known_part(const struct access *access)
{
    return access_is_kernels(access) && access->is_address ? region_flat(access->region.start, 1)
                                                           : access->region;
}

struct walk {
    struct footprint_set *set;
    uint64_t start, end;
    uint64_t classes_left;
    struct footprint *next;
};

/* The footprints whose extent may meet the walk's range. The one returned may be taken out. */
static struct footprint *walk_next(struct walk *walk)
{
    while (!walk->next) {
        if (!walk->classes_left)
            return NULL;
        struct footprint key = {.size_class = __builtin_ctzll(walk->classes_left)};
        walk->classes_left &= walk->classes_left - 1;
        uint64_t back = walk->set->longest[key.size_class] - 1;
        key.access.region.start = walk->start > back ? walk->start - back : 0;
        walk->next = RB_NFIND(footprint_tree, &walk->set->tree, &key);
        if (walk->next && (walk->next->size_class != key.size_class ||
                           walk->next->access.region.start >= walk->end))
            walk->next = NULL;
    }
    struct footprint *found = walk->next, *next = RB_NEXT(footprint_tree, NULL, found);
    bool goes_on =
        next && next->size_class == found->size_class && next->access.region.start < walk->end;
    walk->next = goes_on ? next : NULL;
    return found;
}

static struct walk walk_over(struct footprint_set *set, const struct region *region)
{
    return (struct walk){set, region->start, region_end(region), set->classes, NULL};
}

static bool search(struct footprint_set *set, const struct access *access, struct command *command,
                   footprint_visitor *visit, void *context)
{
    if (!set->count || (set->guard && is_before(set->guard, command)))
        return true;
    size_t ordered = 0;
    struct region part = known_part(access);
    struct walk walk = walk_over(set, &part);
    for (struct footprint *earlier; ordered < ORDERED_LIMIT && (earlier = walk_next(&walk));) {
        if (earlier->command->is_void || command_is_complete(earlier->command)) {
            take_out(earlier);
        } else if (is_before(earlier->command, command)) {
            if (earlier->command != command && stands_for(access, &earlier->access))
                take_out(earlier);
            else
                ordered++;
        } else if (regions_overlap(&earlier->access.region, &access->region) &&
                   !visit(earlier, context)) {
            return false;
        }
    }
    if (ordered && ordered == set->count)
        set_guard(set, command);
    return true;
}

void history_find_unordered(struct history *history, const struct access *access,
                            struct command *command, footprint_visitor *visit, void *context)
{
    if (history && search(&history->writes, access, command, visit, context) &&
        access->mode == ACCESS_WRITE)
        search(&history->reads, access, command, visit, context);
}

static uint64_t known_length(const struct access *access)
{
    struct region part = known_part(access);
    return region_end(&part) - part.start;
}

static void insert(struct footprint_set *set, struct footprint *footprint)
{
    set->classes |= UINT64_C(1) << footprint->size_class;
    footprint->set = set;
    set->count++;
    RB_INSERT(footprint_tree, &set->tree, footprint);
}

/* The footprint that would come right before this one, or NULL. */
static struct footprint *find_last(struct footprint_set *set, const struct footprint *key)
{
    struct footprint *last = NULL;
    for (struct footprint *node = RB_ROOT(&set->tree); node;) {
        bool is_earlier = compare_footprints(node, key) < 0;
        last = is_earlier ? node : last;
        node = is_earlier ? RB_RIGHT(node, by_start) : RB_LEFT(node, by_start);
    }
    return last;
}

static void unlink_from_command(struct footprint *footprint)
{
    if ((*footprint->back = footprint->next))
        footprint->next->back = footprint->back;
}

static void give(struct footprint *footprint, const struct access *access, struct command *command)
{
    footprint->access = *access;
    footprint->command = command;
    if ((footprint->next = command->footprints))
        footprint->next->back = &footprint->next;
    *(footprint->back = &command->footprints) = footprint;
}

static bool is_outdone(const struct footprint *last, const struct access *access,
                       const struct command *command)
{
    return last && stands_for(access, &last->access) && is_before(last->command, command);
}

void history_add(struct history **place, const struct access *access, struct command *command)
{
    struct history *history = *place ? *place : (*place = NEW(struct history));
    struct footprint_set *set = access->mode == ACCESS_WRITE ? &history->writes : &history->reads;
    bool follows_all = !set->count || (set->guard && is_before(set->guard, command));
    set_guard(set, follows_all ? command : NULL);
    uint64_t length = known_length(access);
    struct footprint key;
    key.size_class = (64 - __builtin_clzll(length | 1)) / 2;
    key.access.region.start = access->region.start;
    key.command = command;
    if (!(set->classes >> key.size_class & 1) || length > set->longest[key.size_class])
        set->longest[key.size_class] = length;
    /* A loop's last round has left the same access right before this one's place, and can stay in
     * the tree for it. */
    struct footprint *footprint = find_last(set, &key);
    if (is_outdone(footprint, access, command) && footprint->size_class == key.size_class &&
        footprint->access.region.start == access->region.start) {
        unlink_from_command(footprint);
        give(footprint, access, command);
    } else {
        footprint = NEW(struct footprint);
        *footprint = (struct footprint){.history = place, .size_class = key.size_class};
        object_hold(access->object);
        give(footprint, access, command);
        insert(set, footprint);
    }
    for (struct footprint *last;
         is_outdone(last = RB_PREV(footprint_tree, NULL, footprint), access, command);)
        take_out(last);
}

void history_remove(struct command *command)
{
    for (struct footprint *footprint = command->footprints, *next; footprint; footprint = next) {
        next = footprint->next;
        unlink_from_command(footprint);
        take_out(footprint);
        struct history *history = *footprint->history;
        if (history && !history->reads.count && !history->writes.count) {
            free(history);
            *footprint->history = NULL;
        }
        object_drop(footprint->access.object);
        free(footprint);
    }
}
