// Linked into a student's program, to find heap blocks that nothing points to any more. A whole program has them
// reported at exit, and the driver of calls asks after each call.
// LeakSanitizer does the same by tracing the process, which the sandbox forbids.
// With REFEREE_SANITIZED it follows AddressSanitizer's allocator; without, it wraps the C library's,
// and also notices a write just past a block.
#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SLOTS = 1 << 14, MOST_BLOCKS = 1 << 19 };

// Addresses are stored inverted, so that this table keeps no block alive.
struct block {
    uintptr_t hidden;
    size_t size;
    uint32_t next;
    // Where `live` lists it.
    uint32_t place;
    char is_reached;
    // The driver's caller holds it until the script ends.
    char is_held;
    // A variable outside the script's objects led to it when the script began.
    char is_lasting;
};

static struct {
    struct block blocks[MOST_BLOCKS];
    uint32_t slots[SLOTS];
    uint32_t live[MOST_BLOCKS];
    uint32_t pending[MOST_BLOCKS];
    uint32_t used, unused, live_count, pending_count;
    size_t bytes, most_bytes;
    void (*fail)(const char* error);
    char lock, is_full;
} books;

extern void* __libc_stack_end;

static int open_report(void) { return open("referee-memory.own", O_WRONLY | O_CREAT | O_APPEND, 0600); }

static uint32_t* slot_of(uintptr_t address) { return &books.slots[(address >> 4) * 2654435761U % SLOTS]; }

static void lock(void) {
    while (__atomic_test_and_set(&books.lock, __ATOMIC_ACQUIRE)) {
    }
}

static void unlock(void) { __atomic_clear(&books.lock, __ATOMIC_RELEASE); }

static void remember(const volatile void* start, size_t size) {
    lock();
    uint32_t index = books.unused;
    if (index != 0) {
        books.unused = books.blocks[index].next;
    } else if (books.used + 1 < MOST_BLOCKS) {
        index = ++books.used;
    } else {
        books.is_full = 1;
    }
    if (index != 0) {
        uint32_t* slot = slot_of((uintptr_t)start);
        books.blocks[index] =
            (struct block){.hidden = ~(uintptr_t)start, .size = size, .next = *slot, .place = books.live_count};
        books.live[books.live_count++] = index;
        books.bytes += size;
        *slot = index;
    }
    unlock();
    if (books.fail != NULL && (books.is_full || books.bytes > books.most_bytes)) {
        books.fail("out-of-memory");
    }
}

// What leads to the block that begins at `start`. It holds 0 if that is not in the books.
static uint32_t* link_to(uintptr_t start) {
    uint32_t* link = slot_of(start);
    while (*link != 0 && books.blocks[*link].hidden != ~start) {
        link = &books.blocks[*link].next;
    }
    return link;
}

// Gives the block's size, or SIZE_MAX for one that is not in the books.
static size_t strike_out(uintptr_t start) {
    uint32_t* link = link_to(start);
    const uint32_t index = *link;
    const size_t size = index != 0 ? books.blocks[index].size : SIZE_MAX;
    if (index != 0) {
        const uint32_t last = books.live[--books.live_count];
        books.blocks[last].place = books.blocks[index].place;
        books.live[books.blocks[last].place] = last;
        *link = books.blocks[index].next;
        books.blocks[index] = (struct block){.next = books.unused};
        books.unused = index;
        books.bytes -= size;
    }
    return size;
}

static size_t forget(const volatile void* start) {
    lock();
    const size_t size = strike_out((uintptr_t)start);
    unlock();
    return size;
}

static uintptr_t start_of(uint32_t index) { return ~books.blocks[index].hidden; }

// Shell sort, because qsort allocates.
static void sort_live_blocks(void) {
    for (uint32_t gap = books.live_count; gap > 1;) {
        gap = gap / 3 + 1;
        for (uint32_t next = gap; next < books.live_count; next++) {
            const uint32_t moved = books.live[next];
            uint32_t place = next;
            for (; place >= gap && start_of(books.live[place - gap]) > start_of(moved); place -= gap) {
                books.live[place] = books.live[place - gap];
            }
            books.live[place] = moved;
        }
    }
    for (uint32_t place = 0; place < books.live_count; place++) {
        books.blocks[books.live[place]].place = place;
        books.blocks[books.live[place]].is_reached = 0;
    }
}

static void reach(uintptr_t address) {
    uint32_t low = 0, high = books.live_count;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (start_of(books.live[middle]) <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const uint32_t index = low > 0 ? books.live[low - 1] : 0;
    struct block* block = &books.blocks[index];
    if (index != 0 && !block->is_reached && address - start_of(index) < block->size + (block->size == 0)) {
        block->is_reached = 1;
        books.pending[books.pending_count++] = index;
    }
}

static void scan(uintptr_t start, uintptr_t end) {
    if (books.live_count == 0) {
        return;
    }
    // Most words point nowhere near a block, and one comparison tells.
    const uint32_t last = books.live[books.live_count - 1];
    const uintptr_t lowest = start_of(books.live[0]), width = start_of(last) + books.blocks[last].size - lowest;
    const uintptr_t word = sizeof(uintptr_t);
    for (uintptr_t place = (start + word - 1) / word * word; place + word <= end; place += word) {
        const uintptr_t address = *(const uintptr_t*)place; // NOLINT(performance-no-int-to-ptr)
        if (address - lowest <= width) {
            reach(address);
        }
    }
}

struct visitor {
    void (*visit)(uintptr_t start, uintptr_t end, void* data);
    void* data;
    int met_sanitizer;
};

static void visit_around_books(const struct visitor* visitor, uintptr_t start, uintptr_t end) {
    if (start <= (uintptr_t)&books && (uintptr_t)&books < end) {
        visitor->visit(start, (uintptr_t)&books, visitor->data);
        start = (uintptr_t)(&books + 1);
    }
    visitor->visit(start, end, visitor->data);
}

// Where the variables of a writable part begin: after what the loader has made read-only.
static uintptr_t first_variable(const struct dl_phdr_info* module, const ElfW(Phdr) * writable) {
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr)* part = &module->dlpi_phdr[index];
        if (part->p_type == PT_GNU_RELRO && part->p_vaddr == writable->p_vaddr && part->p_memsz <= writable->p_memsz) {
            return module->dlpi_addr + part->p_vaddr + part->p_memsz;
        }
    }
    return module->dlpi_addr + writable->p_vaddr;
}

static int visit_module(struct dl_phdr_info* module, size_t size, void* data) {
    (void)size;
    struct visitor* visitor = data;
    // The sanitizer's own books point at every block.
    if (strstr(module->dlpi_name, "asan") != NULL) {
        visitor->met_sanitizer = 1;
        return 0;
    }
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr)* part = &module->dlpi_phdr[index];
        if (part->p_type == PT_LOAD && (part->p_flags & PF_W) != 0) {
            const uintptr_t end = module->dlpi_addr + part->p_vaddr + part->p_memsz;
            visit_around_books(visitor, first_variable(module, part), end);
        } else if (part->p_type == PT_TLS && module->dlpi_tls_data != NULL) {
            const uintptr_t start = (uintptr_t)module->dlpi_tls_data;
            visitor->visit(start, start + part->p_memsz, visitor->data);
        }
    }
    return 0;
}

// Visits the variables of the program and its libraries. Says whether the sanitizer is a library, and so was left out.
int referee_visit_variables(void (*visit)(uintptr_t start, uintptr_t end, void* data), void* data) {
    struct visitor visitor = {.visit = visit, .data = data};
    dl_iterate_phdr(visit_module, &visitor);
    return visitor.met_sanitizer;
}

static void scan_variables(uintptr_t start, uintptr_t end, void* unused) {
    (void)unused;
    scan(start, end);
}

static void follow_pointers(void) {
    while (books.pending_count > 0) {
        const uint32_t index = books.pending[--books.pending_count];
        scan(start_of(index), start_of(index) + books.blocks[index].size);
    }
}

static int is_any_new_block_unreached(void) {
    for (uint32_t place = 0; place < books.live_count; place++) {
        const struct block* block = &books.blocks[books.live[place]];
        if (!block->is_reached && !block->is_lasting) {
            return 1;
        }
    }
    return 0;
}

// For the driver: how many blocks are lost since the last count, given the script's objects.
size_t referee_count_leaks(void* const* roots, size_t count) {
    lock();
    sort_live_blocks();
    scan((uintptr_t)roots, (uintptr_t)(roots + count));
    for (uint32_t place = 0; place < books.live_count; place++) {
        if (books.blocks[books.live[place]].is_held) {
            reach(start_of(books.live[place]));
        }
    }
    // Reading a large object is slow, and often there is nothing else to be found.
    if (is_any_new_block_unreached()) {
        follow_pointers();
    }
    books.pending_count = 0;
    size_t leaks = 0;
    // So is reading every variable, and mostly the objects lead to everything.
    if (is_any_new_block_unreached()) {
        referee_visit_variables(scan_variables, NULL);
        follow_pointers();
        for (uint32_t place = books.live_count; place-- > 0;) {
            if (!books.blocks[books.live[place]].is_reached) {
                strike_out(start_of(books.live[place]));
                leaks++;
            }
        }
    }
    unlock();
    return leaks;
}

// For the driver: forgets what earlier scripts left. `fail` is called on an error, or past `most_bytes`.
void referee_begin_script(size_t most_bytes, void (*fail)(const char* error)) {
    for (uint32_t place = 0; place < books.live_count; place++) {
        books.blocks[books.live[place]].is_held = 0;
    }
    referee_count_leaks(NULL, 0);
    for (uint32_t place = 0; place < books.live_count; place++) {
        books.blocks[books.live[place]].is_lasting = 1;
    }
    books.most_bytes = most_bytes;
    books.fail = fail;
}

// For the driver: a block that is an argument or a result is no leak. Says whether there is such a block.
int referee_hold(const volatile void* start) {
    lock();
    const uint32_t index = *link_to((uintptr_t)start);
    books.blocks[index].is_held = 1;
    unlock();
    return index != 0;
}

// For the driver, which uses large blocks again. It says whether the block was in the books.
int referee_forget(const void* start) { return forget(start) != SIZE_MAX; }
void referee_remember(const void* start, size_t size) { remember(start, size); }

#ifdef REFEREE_SANITIZED
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*, size_t), void (*)(const volatile void*));
void __asan_describe_address(void*);

static void freed(const volatile void* start) { forget(start); }

__attribute__((constructor(101))) static void follow_allocator(void) {
    __sanitizer_install_malloc_and_free_hooks(remember, freed);
}

static void describe(uintptr_t start) { __asan_describe_address((void*)start); } // NOLINT(performance-no-int-to-ptr)
#else
void* __libc_malloc(size_t);
void __libc_free(void*);

static const char FENCE[32] = "referee: nothing may write here";

static void describe(uintptr_t start) { (void)start; }

void* malloc(size_t size) {
    char* start = size < SIZE_MAX / 2 ? __libc_malloc(size + sizeof FENCE) : NULL;
    if (start != NULL) {
        memcpy(start + size, FENCE, sizeof FENCE);
        remember(start, size);
    }
    return start;
}

void free(void* start) {
    const size_t size = start != NULL ? forget(start) : SIZE_MAX;
    if (size != SIZE_MAX && memcmp((char*)start + size, FENCE, sizeof FENCE) != 0) {
        if (books.fail != NULL) {
            books.fail("heap-buffer-overflow");
        }
        const int report = open_report();
        dprintf(report, "ERROR: AddressSanitizer: heap-buffer-overflow\n");
        close(report);
    }
    __libc_free(start);
}

void* calloc(size_t count, size_t each) {
    size_t size = 0;
    // Through a volatile pointer, or the compiler turns these two calls back into calloc.
    void* (*volatile allocate)(size_t) = malloc;
    void* start = __builtin_mul_overflow(count, each, &size) ? NULL : allocate(size);
    return start != NULL ? memset(start, 0, size) : NULL;
}

void* __libc_realloc(void*, size_t);

void* realloc(void* old, size_t size) {
    const size_t old_size = old != NULL ? forget(old) : 0;
    if (old_size == SIZE_MAX) {
        return __libc_realloc(old, size);
    }
    void* start = malloc(size);
    if (old != NULL) {
        remember(old, old_size);
        if (start != NULL) {
            memcpy(start, old, old_size < size ? old_size : size);
            free(old);
        }
    }
    return start;
}
#endif

// The lowest priority runs last, after the student's own destructors.
__attribute__((destructor(101))) static void report_leaks(void) {
    jmp_buf registers = {0};
    setjmp(registers);
    lock();
    sort_live_blocks();
    referee_visit_variables(scan_variables, NULL);
    const uintptr_t top = (uintptr_t)__libc_stack_end;
    if (top - (uintptr_t)&registers < (64U << 20)) {
        scan((uintptr_t)&registers, top);
    }
    follow_pointers();
    size_t count = 0, bytes = 0;
    uintptr_t example = 0;
    for (uint32_t place = 0; place < books.live_count; place++) {
        const uint32_t index = books.live[place];
        if (!books.blocks[index].is_reached) {
            example = count++ == 0 ? start_of(index) : example;
            bytes += books.blocks[index].size;
        }
    }
    unlock();
    const int report = open_report();
    if (books.is_full) {
        dprintf(report, "too many blocks\n");
    } else {
        dprintf(report, "leaked %zu bytes in %zu blocks\n", bytes, count);
    }
    if (count > 0) {
        describe(example);
    }
}
