/* Loaded before a program and its build where the kernel lets no file move to another folder, as the first version of
 * Landlock does. Rust's compiler moves each library that it makes. */

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static int copy(const char* source, const char* target, const struct stat* about) {
    const int from = open(source, O_RDONLY | O_CLOEXEC);
    if (from < 0) {
        return -1;
    }
    unlink(target);
    const int to = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, about->st_mode & ACCESSPERMS);
    ssize_t sent = to < 0 ? -1 : 1;
    while (sent > 0) {
        sent = sendfile(to, from, NULL, (size_t)about->st_size);
    }
    close(from);
    if (to >= 0) {
        close(to);
    }
    return (int)sent;
}

int rename(const char* source, const char* target) {
    if (renameat(AT_FDCWD, source, AT_FDCWD, target) == 0) {
        return 0;
    }
    struct stat about;
    if (errno != EXDEV || lstat(source, &about) != 0 || !S_ISREG(about.st_mode)) {
        return -1;
    }
    return copy(source, target, &about) == 0 ? unlink(source) : -1;
}
