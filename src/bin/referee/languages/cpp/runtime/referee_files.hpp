// Watches the working folder, for an assignment whose functions write files.
//
// It goes by what the files hold. Their times cannot be set at every level of the sandbox.
#ifndef REFEREE_FILES_HPP
#define REFEREE_FILES_HPP

#include "referee_server.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace referee::files {

struct File {
    char name[sizeof(dirent::d_name)];
    const char* bytes;
    std::size_t size;
};

constexpr std::size_t mostGiven = 256;
// The assignment's data, as it was before any call.
inline File* given;
inline std::size_t givenCount;

// Calls `visit` with the name and the status of each entry of the folder, except this program.
template <class Visit> void forEach(Visit visit) {
    DIR* folder = opendir(".");
    for (const dirent* entry = nullptr; folder != nullptr && (entry = readdir(folder)) != nullptr;) {
        struct stat about {};
        if (std::strcmp(entry->d_name, "driver") != 0 && lstat(entry->d_name, &about) == 0) {
            visit(entry->d_name, about);
        }
    }
    if (folder != nullptr) {
        closedir(folder);
    }
}

// Its bytes are mapped apart from the heap, which is the student's. One that cannot be read is empty.
inline File load(const char* name, const struct stat& about) {
    File file{{}, "", 0};
    std::strncpy(file.name, name, sizeof file.name - 1);
    const auto size = static_cast<std::size_t>(about.st_size);
    void* bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED) {
        return file;
    }
    const int descriptor = open(name, O_RDONLY);
    if (read(descriptor, bytes, size) == about.st_size) {
        file.bytes = static_cast<const char*>(bytes);
        file.size = size;
    } else {
        munmap(bytes, size);
    }
    close(descriptor);
    return file;
}

// Notes what the folder holds, unless that is done.
inline void rememberGiven() {
    if (given == nullptr) {
        given = static_cast<File*>(server::mapped(mostGiven * sizeof(File), MAP_PRIVATE | MAP_ANONYMOUS));
        forEach([](const char* name, const struct stat& about) {
            if (S_ISREG(about.st_mode) && givenCount < mostGiven) {
                given[givenCount++] = load(name, about);
            }
        });
    }
}

inline bool isAsGiven(const File& file) {
    return std::any_of(given, given + givenCount, [&](const File& other) {
        return std::strcmp(other.name, file.name) == 0 && other.size == file.size &&
               std::memcmp(other.bytes, file.bytes, file.size) == 0;
    });
}

// Calls `visit` with each file that is new, or is not as it was given.
template <class Visit> void forEachChanged(Visit visit) {
    forEach([&](const char* name, const struct stat& about) {
        if (!S_ISREG(about.st_mode)) {
            return;
        }
        const File file = load(name, about);
        if (!isAsGiven(file)) {
            visit(file);
        }
        munmap(const_cast<char*>(file.bytes), file.size);
    });
}

// Leaves nothing of one script for the next. Says whether it could.
inline bool restore() {
    forEachChanged([](const File& file) { unlink(file.name); });
    bool isWhole = true;
    for (std::size_t place = 0; place < givenCount; ++place) {
        const File& file = given[place];
        const int descriptor = open(file.name, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
        if (descriptor >= 0) {
            isWhole &= write(descriptor, file.bytes, file.size) == static_cast<ssize_t>(file.size);
            close(descriptor);
        }
    }
    return isWhole;
}

} // namespace referee::files

#endif
