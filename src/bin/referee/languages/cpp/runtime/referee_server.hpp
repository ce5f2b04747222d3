// Takes requests from the grader, so that a run need not start a sandbox and a sanitizer of its own.
//
// Each request gets a fork of this process, made before any of the student's code has run, so none can tell what came
// before it. The frames are described in server.rs.
#ifndef REFEREE_SERVER_HPP
#define REFEREE_SERVER_HPP

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <fcntl.h>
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

inline void receive(void* bytes, std::size_t size) {
    for (std::size_t done = 0; done < size;) {
        const ssize_t count = read(STDIN_FILENO, static_cast<char*>(bytes) + done, size - done);
        require(count > 0, "read");
        done += static_cast<std::size_t>(count);
    }
}

inline void send(int grader, const void* bytes, std::size_t size) {
    for (std::size_t done = 0; done < size;) {
        const ssize_t count = write(grader, static_cast<const char*>(bytes) + done, size - done);
        require(count > 0, "write");
        done += static_cast<std::size_t>(count);
    }
}

inline void sendFrame(int grader, char kind, std::uint64_t number) {
    char frame[1 + sizeof number] = {kind};
    __builtin_memcpy(frame + 1, &number, sizeof number);
    send(grader, frame, sizeof frame);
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

// Reads a request, and leaves the standard input empty.
inline const void* receiveRequest() {
    std::uint64_t size = 0;
    receive(&size, sizeof size);
    void* request = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(request != MAP_FAILED, "mmap");
    receive(request, size);
    require(mprotect(request, size, PROT_READ) == 0, "mprotect");
    const int nothing = open("/dev/null", O_RDONLY);
    require(nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && close(nothing) == 0, "/dev/null");
    return request;
}

// Waits for the process of one request, and says how much CPU time it took. If that failed, this process fails too.
inline std::uint64_t microsecondsOf(pid_t child) {
    int status = 0;
    rusage used{};
    require(wait4(child, &status, 0, &used) == child, "wait4");
    if (WIFSIGNALED(status)) {
        raise(SIGKILL);
    }
    if (status != 0) {
        _exit(WEXITSTATUS(status));
    }
    const long seconds = used.ru_utime.tv_sec + used.ru_stime.tv_sec;
    return static_cast<std::uint64_t>(seconds * 1000000 + used.ru_utime.tv_usec + used.ru_stime.tv_usec);
}

// Whether a request has left no process and touched no file. The sandbox hands the folder over with a time of 0.
inline bool isAsNew() {
    struct stat folder {};
    return waitpid(-1, nullptr, WNOHANG) < 0 && stat(".", &folder) == 0 && folder.st_mtime == 0;
}

// Returns once for each request, in a process of its own.
inline const void* serve() {
    // No core dumps, and no way for a worker to reach the descriptors of the processes above it.
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    pollfd grader{STDIN_FILENO, POLLIN, 0};
    do {
        const pid_t child = forkPatiently();
        if (child == 0) {
            return receiveRequest();
        }
        sendFrame(STDOUT_FILENO, endFrame, microsecondsOf(child));
    } while (isAsNew() && poll(&grader, 1, mostIdleMs) > 0);
    _exit(0);
}

} // namespace referee::server

#endif
