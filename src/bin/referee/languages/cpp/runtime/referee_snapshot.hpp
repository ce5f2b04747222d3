// Gives a script a fresh start without a new process, by putting every variable back as it was before the first.
//
// Under AddressSanitizer a fork costs far more than the calls of a script. The snapshot covers the variables of the
// libraries too, such as the state of rand and the flags of cout. Where it cannot cover something, the worker ends, and
// the server forks another.
#ifndef REFEREE_SNAPSHOT_HPP
#define REFEREE_SNAPSHOT_HPP

#include <cstddef>
#include <cstdint>
#include <sys/mman.h>
#include <unistd.h>

extern "C" {
// This is in referee_leaks.c.
[[gnu::weak]] int referee_visit_variables(void (*visit)(std::uintptr_t start, std::uintptr_t end, void* data),
                                          void* data);
[[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();
}

namespace referee {

// It lives on the stack, which is not put back.
class Snapshot {
  public:
    static std::size_t heapInUse() {
        return __sanitizer_get_current_allocated_bytes != nullptr ? __sanitizer_get_current_allocated_bytes() : 0;
    }

    // Takes none if the static initialisers kept a block, since a script could change that.
    void take(std::size_t heapBeforeInitialisers) {
        if (referee_visit_variables == nullptr || heapInUse() != heapBeforeInitialisers) {
            return;
        }
        if (referee_visit_variables(addRange, this) == 0 || rangeCount > mostRanges || size > mostBytes) {
            return;
        }
        void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) {
            return;
        }
        saved = static_cast<char*>(memory);
        heapAtStart = heapBeforeInitialisers;
        freeDescriptor = firstFreeDescriptor();
        for (std::size_t index = 0; index < rangeCount; ++index) {
            copyChanges(saved + ranges[index].offset, ranges[index].start, ranges[index].size);
        }
    }

    // Returns false if the next script needs a new process.
    bool restore() {
        if (saved == nullptr || ++uses > mostUses) {
            return false;
        }
        if (heapInUse() > heapAtStart + mostAbandoned || firstFreeDescriptor() != freeDescriptor) {
            return false;
        }
        for (std::size_t index = 0; index < rangeCount; ++index) {
            copyChanges(ranges[index].start, saved + ranges[index].offset, ranges[index].size);
        }
        return true;
    }

  private:
    static constexpr std::size_t mostRanges = 32;
    // Past this a fork is the quicker.
    static constexpr std::size_t mostBytes = std::size_t{4} << 20;
    // The blocks that earlier scripts left are never freed.
    static constexpr std::size_t mostAbandoned = std::size_t{4} << 20;
    // A worker's CPU time must stay well below what one call may take.
    static constexpr int mostUses = 100;

    struct Range {
        char* start;
        std::size_t size, offset;
    };

    Range ranges[mostRanges] = {};
    std::size_t rangeCount = 0, size = 0, heapAtStart = 0;
    char* saved = nullptr;
    int freeDescriptor = 0, uses = 0;

    static void addRange(std::uintptr_t start, std::uintptr_t end, void* data) {
        auto* self = static_cast<Snapshot*>(data);
        if (self->rangeCount < mostRanges) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            self->ranges[self->rangeCount] = {reinterpret_cast<char*>(start), end - start, self->size};
        }
        self->rangeCount += 1;
        self->size += end - start;
    }

    // It moves when a script leaves a file open.
    static int firstFreeDescriptor() {
        const int descriptor = dup(STDERR_FILENO);
        close(descriptor);
        return descriptor;
    }

    // Part of a range may be read-only, and the sanitizer's memcpy would refuse the gaps between the variables.
    [[gnu::no_sanitize_address]] static void copyChanges(char* to, const char* from, std::size_t size) {
        std::size_t place = 0;
        for (; place + sizeof(std::uint64_t) <= size; place += sizeof(std::uint64_t)) {
            std::uint64_t wanted = 0, found = 0;
            __builtin_memcpy(&wanted, from + place, sizeof wanted);
            __builtin_memcpy(&found, to + place, sizeof found);
            if (found != wanted) {
                __builtin_memcpy(to + place, &wanted, sizeof wanted);
            }
        }
        for (; place < size; ++place) {
            if (to[place] != from[place]) {
                to[place] = from[place];
            }
        }
    }
};

} // namespace referee

#endif
