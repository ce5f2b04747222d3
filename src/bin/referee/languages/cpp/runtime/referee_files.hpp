// Watches the working folder, for an assignment whose functions write files.
//
// Every file is given the time 0, so that any write to it shows.
#ifndef REFEREE_FILES_HPP
#define REFEREE_FILES_HPP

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

inline void markUnwritten(const char* name) {
    const timespec never[2] = {};
    utimensat(AT_FDCWD, name, never, 0);
}

// Calls `visit` with the name and the status of each plain file, except this program.
template <class Visit> void forEach(Visit visit) {
    DIR* folder = opendir(".");
    for (const dirent* entry = nullptr; folder != nullptr && (entry = readdir(folder)) != nullptr;) {
        struct stat about {};
        if (std::strcmp(entry->d_name, "driver") != 0 && lstat(entry->d_name, &about) == 0 && S_ISREG(about.st_mode)) {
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

// Notes what the folder holds, unless that is done. Says whether it could.
inline bool rememberGiven() {
    if (given != nullptr) {
        return true;
    }
    void* table = mmap(nullptr, mostGiven * sizeof(File), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (table == MAP_FAILED) {
        return false;
    }
    given = static_cast<File*>(table);
    forEach([](const char* name, const struct stat& about) {
        if (givenCount < mostGiven) {
            given[givenCount++] = load(name, about);
            markUnwritten(name);
        }
    });
    return true;
}

// Calls `report` with each file that has been written to since the last time.
template <class Report> void takeWritten(Report report) {
    forEach([&](const char* name, const struct stat& about) {
        if (about.st_mtime != 0) {
            const File file = load(name, about);
            report(file);
            munmap(const_cast<char*>(file.bytes), file.size);
            markUnwritten(name);
        }
    });
}

// Leaves nothing of one script for the next. A given file keeps its inode, by which it is told from the student's.
inline void restore() {
    forEach([](const char* name, const struct stat& /*about*/) {
        std::size_t place = 0;
        while (place < givenCount && std::strcmp(given[place].name, name) != 0) {
            ++place;
        }
        if (place == givenCount) {
            unlink(name);
        }
    });
    for (std::size_t place = 0; place < givenCount; ++place) {
        const File& file = given[place];
        const int descriptor = open(file.name, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
        if (write(descriptor, file.bytes, file.size) >= 0) {
            markUnwritten(file.name);
        }
        close(descriptor);
    }
}

} // namespace referee::files

#endif
