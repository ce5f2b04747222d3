// Takes requests from the grader, so that a run need not start a sandbox and a sanitizer of its own.
//
// None of the student's code runs in this process, so no request can tell what came before it. The frames are described
// in driver/host.rs.
#ifndef REFEREE_SERVER_HPP
#define REFEREE_SERVER_HPP

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace referee::server {

constexpr int setupFailed = 97;
constexpr char logFrame = 1, endFrame = 2;
// Requests come in bursts, and a sandbox costs a little for as long as it lives.
constexpr int mostIdleMs = 200;

inline void require(bool succeeded, const char* what) {
    if (!succeeded) {
        std::perror(what);
        _exit(setupFailed);
    }
}

inline void* mapped(std::size_t size, int flags, int file = -1) {
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, file, 0);
    require(memory != MAP_FAILED, "mmap");
    return memory;
}

inline void receive(void* bytes, std::size_t size) {
    for (std::size_t done = 0; done < size;) {
        const ssize_t count = read(STDIN_FILENO, static_cast<char*>(bytes) + done, size - done);
        require(count > 0, "read");
        done += static_cast<std::size_t>(count);
    }
}

inline void send(const void* bytes, std::size_t size) {
    for (std::size_t done = 0; done < size;) {
        const ssize_t count = write(STDOUT_FILENO, static_cast<const char*>(bytes) + done, size - done);
        require(count > 0, "write");
        done += static_cast<std::size_t>(count);
    }
}

inline void sendFrame(char kind, std::uint64_t number) {
    char frame[1 + sizeof number] = {kind};
    __builtin_memcpy(frame + 1, &number, sizeof number);
    send(frame, sizeof frame);
}

// Another submission may have used up the user's processes, for the moment until it is stopped.
inline pid_t forkPatiently() {
    pid_t child = fork();
    for (int tries = 0; child < 0 && tries < 250; ++tries) {
        usleep(20000);
        child = fork();
    }
    require(child >= 0, "fork");
    return child;
}

// One request, in memory that a worker can only read.
struct Received {
    void* bytes;
    std::uint64_t size;
};

inline Received receiveRequest() {
    Received request{};
    receive(&request.size, sizeof request.size);
    request.bytes = mapped(request.size, MAP_SHARED | MAP_ANONYMOUS);
    receive(request.bytes, request.size);
    require(mprotect(request.bytes, request.size, PROT_READ) == 0, "mprotect");
    return request;
}

// The CPU time of this process, and of the workers that have ended.
inline std::uint64_t microsecondsUsed() {
    long total = 0;
    for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage used{};
        getrusage(who, &used);
        total +=
            (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1000000 + used.ru_utime.tv_usec + used.ru_stime.tv_usec;
    }
    return static_cast<std::uint64_t>(total);
}

// The sandbox hands the working folder over with a time of 0.
inline bool isFolderUntouched() {
    struct stat folder {};
    return stat(".", &folder) == 0 && folder.st_mtime == 0;
}

inline void begin() {
    // No core dumps, and no way for a worker to reach the descriptors of this process.
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
}

// Waits a moment for another request, unless the last one has left a process or touched a file.
inline bool hasAnotherRequest() {
    pollfd grader{STDIN_FILENO, POLLIN, 0};
    return waitpid(-1, nullptr, WNOHANG) < 0 && isFolderUntouched() && poll(&grader, 1, mostIdleMs) > 0;
}

} // namespace referee::server

#endif
