// Runs cases against a student's classes. It is told what to call, never what to expect.
//
// For each request the server forks a worker before any of the student's code has run. The worker logs its answers
// to shared memory, and the server alone holds the descriptor that they are sent on. When a worker crashes or
// stalls, the server logs how, and forks another for the next case.
//
// The request and the log are described in driver/request.rs and driver/log.rs.
#include "referee_driver.hpp"
#include "referee_files.hpp"
#include "referee_server.hpp"
#include "referee_snapshot.hpp"

#include <algorithm>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <cxxabi.h>
#include <dlfcn.h>
#include <exception>
#include <fcntl.h>
#include <iostream>
#include <malloc.h>
#include <pthread.h>
#include <stdio_ext.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <typeinfo>
#include <unistd.h>

// An older C library has it only where the sanitizer is linked, and nothing else needs it.
#pragma weak dlsym
// Not every compiler declares this of itself.
void operator delete(void* block, std::size_t size) noexcept;

// These exist only where memory is checked. Those named referee are in referee_leaks.c.
extern "C" {
[[gnu::weak]] std::size_t referee_count_leaks(void* const* roots, std::size_t count);
[[gnu::weak]] void referee_begin_script(std::size_t mostBytes, void (*fail)(const char* error));
[[gnu::weak]] int referee_hold(const volatile void* start);
[[gnu::weak]] int referee_forget(const void* start);
[[gnu::weak]] void referee_remember(const void* start, std::size_t size);
[[gnu::weak]] const char* __asan_get_report_description();
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* start, std::size_t size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* start, std::size_t size);
}

namespace {

using referee::server::mapped, referee::server::require;
using Word = std::uint32_t;

constexpr unsigned char poison = 0xA5;
constexpr std::size_t shortText = 4096;
// All the longer texts of one member together, so that it cannot crowd the others out of the log.
constexpr std::size_t mostLongText = std::size_t{32} << 20;
constexpr std::size_t logSize = std::size_t{16} << 20;
constexpr int smallNumber = 0x80;
constexpr Word mostMembers = 4096;
constexpr Word mostObjects = 256;
constexpr std::size_t deepestValue = 2000;
// Without the sanitizer, a write just past an object stays in its own block, and spoils no later case.
constexpr std::size_t objectSlack = 64;
constexpr Word mostCounters = 1 << 16;
constexpr Word noMember = mostMembers - 1;
// A member that has used up its strikes is not called again.
constexpr Word mostStrikes = 60;
constexpr Word strikesForAStall = 20;
constexpr Word mostRuledOut = 64;
// All the calls of one member together may take this many times what one may.
constexpr long callsPerAllowance = 3;
constexpr long tickMs = 20;
// A call that is quicker than this has made no file and no process, and looking would take longer than it did.
constexpr long quickestFileOrForkNs = 1000;
// Stands where printed text will. No UTF-8 and no poison begins like it.
constexpr char unprinted[] = "\xF5\xC0\xF6\xC1\xF7\xC0\xF8";

struct Request {
    Word cpuMs, cpuMsAfterStall, wallMs, memoryMb, outputKb, diskMb, processes, budgetMs;
    Word isolated, forgiving, expectsExceptions, watchesFiles;
    Word cases, caseTable, values, valueBytes;
};

struct Call {
    Word operation : 20, member : 12;
    // Only so much of a slot is read as keeps it below mostObjects.
    Word receiver : 8, : 8, result : 8, : 8;
    Word resultType : 16, arguments : 8, creates : 1, zeroed : 1;
};

struct Shared {
    volatile Word currentCase, currentMember, calls, strikes;
    volatile bool started, caseOpen, inCall;
    volatile std::size_t used, usedBeforeCall;
    std::size_t longTextOf[mostMembers];
    char log[logSize];
};

// The leak check and the snapshot read every variable for each script, so what is large is mapped apart from them.
struct Tables {
    Word strikes[mostMembers];
    bool hasStalled[mostMembers];
    // The milliseconds that each member's slow calls have taken.
    long cpuOf[mostMembers], waitedOf[mostMembers];
    // The pointers that are being followed while a value is answered.
    const volatile void* followed[deepestValue];
    // How often the call in progress has passed each counter in a traced solution, and which counters those are.
    unsigned char passes[mostCounters];
    Word passed[mostCounters];
    Word passedCount;
};

// All of these are set before the student's static initialisers run, so none may need a constructor.
const Word* words;
const Request* request;
Shared* shared;
Tables* tables;
Word stalledMs;
int printedFile, errorFile;
// The start of printedFile.
char* printed;
pid_t worker;
std::size_t heapBeforeInitialisers;
// A call has been given a standard input, which no snapshot takes back.
bool wasFed;
const Call* call;
void* objects[mostObjects];
// A script's objects are mostly just forgotten, but a few hundred of this size would fill the memory.
constexpr std::size_t largeObject = 1 << 16;
std::size_t objectSizes[mostObjects];
// The sanitizer maps each block of this size anew, and the kernel takes far longer over new pages than most calls do.
// So a few that were deleted are kept, to be used again.
constexpr std::size_t mappedBlock = 1 << 18, largestKept = 1 << 23;
struct Spare {
    void* block;
    std::size_t size;
} spares[8];
int objectTypes[mostObjects];
// The student's code allocated these.
bool isAdopted[mostObjects];
// The case has made no object from this place on. The leak check reads the others after every call.
Word objectsEnd;
std::size_t followedCount;
// Where a case that is ruled out goes on.
std::jmp_buf afterCase;
// The working folder held these when the program began.
ino_t givenFiles[referee::files::mostGiven];
std::size_t givenCount;

bool isSanitized() { return __asan_get_report_description != nullptr; }

struct Allocator {
    void* (*allocate)(std::size_t);
    void (*release)(void*, std::size_t);
};

// The sanitizer's own `new` and `delete`.
const Allocator& sanitizer() {
    static const Allocator found = {reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_NEXT, "_Znwm")),
                                    reinterpret_cast<void (*)(void*, std::size_t)>(dlsym(RTLD_NEXT, "_ZdlPvm"))};
    return found;
}

[[gnu::always_inline]] inline void append(const void* bytes, std::size_t size) {
    const std::size_t used = shared->used;
    if (used <= logSize - size) {
        std::memcpy(shared->log + used, bytes, size);
        shared->used = used + size;
    }
}

inline void logTag(char tag) { append(&tag, 1); }

void logText(char tag, const char* bytes, std::size_t size) {
    referee::answerNumber(tag, static_cast<long long>(size));
    append(bytes, size);
    logTag('\0');
}

void logName(const char* name) { logText('s', name, std::strlen(name)); }

void closeCase() {
    logTag('.');
    shared->caseOpen = false;
}

void logFault(const char* kind, const char* detail, Word cost) {
    // An answer that was cut short could not be read.
    if (shared->inCall) {
        shared->used = std::min(std::size_t{shared->used}, std::size_t{shared->usedBeforeCall});
    }
    if (!shared->started) {
        logTag('S');
    }
    char text[shortText];
    std::snprintf(text, sizeof text, "%s %s", kind, detail);
    referee::answerNumber('F', 1);
    logName(text);
    shared->strikes = request->forgiving != 0 && cost == 1 ? 0 : cost;
    closeCase();
}

// ---- The worker

[[noreturn]] void fail(const char* kind, const char* detail, Word cost = 1) {
    if (getpid() == worker) {
        logFault(kind, detail, cost);
    }
    _exit(0);
}

[[noreturn]] void failWithMemoryError(const char* error) {
    if (std::strcmp(error, "out-of-memory") == 0 || std::strcmp(error, "allocation-size-too-big") == 0) {
        fail("memory", "", strikesForAStall);
    }
    fail("memory-error", error);
}

// What a call returns or prints is logged whole, or else is a fault.
void logWholeText(char tag, const char* bytes, std::size_t size) {
    if (size > logSize || shared->used + size > logSize - 2 * shortText) {
        fail("output", "", strikesForAStall);
    }
    if (size > shortText && (shared->longTextOf[call->member] += size) > mostLongText) {
        fail("output", "", mostStrikes);
    }
    logText(tag, bytes, size);
}

long nanoseconds(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

long milliseconds(clockid_t clock) { return nanoseconds(clock) / 1000000; }

enum class Files { keep, remove };

bool isGiven(const struct stat& file) { return std::count(givenFiles, givenFiles + givenCount, file.st_ino) != 0; }

// Whether the student's files in the working folder are past the limit.
bool filledFolder(Files files) {
    if (referee::server::isFolderUntouched()) {
        return false;
    }
    off_t total = 0;
    referee::files::forEach([&](const char* name, const struct stat& about) {
        if (!isGiven(about) && (files == Files::keep || unlink(name) == 0)) {
            total += std::max<off_t>(about.st_blocks * 512, 16384);
        }
    });
    return total > off_t{request->diskMb} << 20;
}

// Holds a member to the limits that one call alone does not reach.
void checkAfterCall(long elapsedNs) {
    if (getpid() != worker) {
        _exit(0);
    }
    if (filledFolder(request->watchesFiles != 0 ? Files::keep : Files::remove)) {
        fail("disk", "", strikesForAStall);
    }
    const long elapsed = elapsedNs / 1000000;
    if (elapsed < 2) {
        return;
    }
    static long cpuBefore, waitsBefore;
    // A snapshot puts this back, and so gives each member its time anew, as a new process does.
    static bool hasBeenSlow;
    if (!std::exchange(hasBeenSlow, true)) {
        std::fill_n(tables->cpuOf, mostMembers, 0);
        std::fill_n(tables->waitedOf, mostMembers, 0);
    }
    rusage used{};
    getrusage(RUSAGE_SELF, &used);
    const long cpu = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
    tables->cpuOf[call->member] += std::min(elapsed, cpu - std::exchange(cpuBefore, cpu));
    // Time that the process did not give up of its own accord is the machine's doing.
    tables->waitedOf[call->member] += std::exchange(waitsBefore, used.ru_nvcsw) != used.ru_nvcsw ? elapsed : 0;
    if (tables->cpuOf[call->member] > callsPerAllowance * request->cpuMs) {
        fail("cpu", "", mostStrikes);
    }
    if (tables->waitedOf[call->member] > callsPerAllowance * request->wallMs) {
        fail("wall", "", mostStrikes);
    }
}

void countFork() {
    static Word forks;
    if (++forks > request->processes) {
        fail("processes", "", mostStrikes);
    }
}

[[noreturn]] void failWithException() {
    const std::type_info* type = abi::__cxa_current_exception_type();
    if (type == nullptr) {
        std::abort();
    }
    const char* name = abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
    char detail[512];
    try {
        throw;
    } catch (const std::bad_alloc&) {
        fail("memory", "", strikesForAStall);
    } catch (const std::exception& error) {
        std::snprintf(detail, sizeof detail, "%s: %s", name != nullptr ? name : "", error.what());
    } catch (...) {
        std::snprintf(detail, sizeof detail, "%s", name != nullptr ? name : "");
    }
    fail("exception", detail);
}

// Where the solution may throw, an exception is an answer like any other.
void logException() {
    const std::type_info* type = abi::__cxa_current_exception_type();
    char* name = type != nullptr ? abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr) : nullptr;
    if (request->expectsExceptions == 0 || name == nullptr) {
        failWithException();
    }
    shared->used = shared->usedBeforeCall;
    referee::answerNumber('t', 2);
    logName("exception");
    referee::answerNumber('l', 1);
    logName(name);
    std::free(name);
}

void forgetPrinted() {
    if (lseek(printedFile, 0, SEEK_SET) != 0) {
        fail("descriptors", "");
    }
    std::memcpy(printed, unprinted, sizeof unprinted);
}

// Most calls print nothing, which shows without a system call.
void logPrinted(bool isSlow) {
    std::cout.flush();
    std::fflush(stdout);
    if (!isSlow && std::memcmp(printed, unprinted, sizeof unprinted) == 0) {
        return;
    }
    const off_t size = lseek(printedFile, 0, SEEK_CUR);
    if (size < 0) {
        fail("descriptors", "");
    }
    if (size > off_t{request->outputKb} * 1024) {
        fail("output", "", strikesForAStall);
    }
    if (size > 0) {
        logWholeText('p', printed, static_cast<std::size_t>(size));
        forgetPrinted();
    }
}

void logChangedFiles() {
    if (request->watchesFiles != 0) {
        logTag('W');
        referee::files::forEachChanged([](const referee::files::File& file) {
            if (file.size > std::size_t{request->outputKb} * 1024) {
                fail("disk", "", strikesForAStall);
            }
            logWholeText('w', file.bytes, file.size);
            logName(file.name);
        });
    }
}

void logLeaks() {
    if (referee_count_leaks == nullptr) {
        return;
    }
    const std::size_t leaks = referee_count_leaks(objects, objectsEnd);
    if (leaks > 0) {
        referee::answerNumber('L', static_cast<long long>(leaks));
    }
}

void logCoverage() {
    for (; tables->passedCount > 0; --tables->passedCount) {
        const Word counter = tables->passed[tables->passedCount - 1];
        referee::answerNumber('m', static_cast<long long>(counter) << 8 | std::exchange(tables->passes[counter], 0));
    }
}

// Makes one call. Returns false if the case cannot go on.
bool runCall() {
    if (tables->strikes[call->member] >= mostStrikes) {
        return false;
    }
    shared->currentMember = call->member;
    shared->calls = shared->calls + 1;
    const long startedAt = call->member != noMember ? nanoseconds(CLOCK_MONOTONIC) : 0;
    errno = 0;
    followedCount = 0;
    shared->usedBeforeCall = shared->used;
    shared->inCall = true;
    try {
        referee::operate(call->operation);
    } catch (const std::bad_alloc&) {
        failWithException();
    } catch (...) {
        logException();
    }
    shared->inCall = false;
    if (call->member != noMember) {
        if (errno == EAGAIN) {
            fail("processes", "", strikesForAStall);
        }
        const long elapsedNs = nanoseconds(CLOCK_MONOTONIC) - startedAt;
        const bool isSlow = elapsedNs >= quickestFileOrForkNs;
        if (isSlow) {
            checkAfterCall(elapsedNs);
        }
        logPrinted(isSlow);
        logChangedFiles();
        logLeaks();
        logCoverage();
    }
    logTag(';');
    // A constructor that has thrown leaves no object to go on with.
    return call->creates == 0 || objects[call->result] != nullptr;
}

void runCalls(const Word* position) {
    for (Word remaining = *position++; remaining > 0; --remaining) {
        call = reinterpret_cast<const Call*>(position);
        position += sizeof(Call) / sizeof(Word) + call->arguments;
        if (!runCall()) {
            break;
        }
    }
    closeCase();
}

bool isKept(std::size_t size) { return size >= mappedBlock && size <= largestKept && request->isolated == 0; }

// One that is vacant has the size 0.
Spare* findSpare(std::size_t size) {
    Spare* const found = std::find_if(spares, std::end(spares), [&](const Spare& it) { return it.size == size; });
    return found != std::end(spares) ? found : nullptr;
}

void runCase(Word index) {
    shared->currentCase = index;
    shared->caseOpen = true;
    std::fill_n(objects, std::exchange(objectsEnd, 0), nullptr);
    if (request->watchesFiles != 0 && !referee::files::restore()) {
        fail("disk", "", strikesForAStall);
    }
    if (referee_begin_script != nullptr) {
        referee_begin_script(std::size_t{request->memoryMb} << 20, failWithMemoryError);
    }
    if (setjmp(afterCase) == 0) {
        runCalls(words + words[request->caseTable + index]);
    }
    for (Word slot = 0; slot < objectsEnd; ++slot) {
        if (objectSizes[slot] >= largeObject && objects[slot] != nullptr && referee::hold(objects[slot])) {
            ::operator delete(objects[slot], objectSizes[slot]);
        }
    }
}

void limit(int resource, rlim_t most) {
    rlimit current{};
    getrlimit(resource, &current);
    current.rlim_cur = current.rlim_max = std::min(most, current.rlim_max);
    setrlimit(resource, &current);
}

void becomeWorker() {
    worker = getpid();
    const int nothing = open("/dev/null", O_RDONLY);
    require(nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && close(nothing) == 0, "/dev/null");
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(printedFile, STDOUT_FILENO);
    dup2(errorFile, STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    // The sanitizer reserves far more than it uses, so there the blocks are counted instead.
    if (!isSanitized()) {
        limit(RLIMIT_AS, (rlim_t{request->memoryMb} << 20) + logSize);
    }
    limit(RLIMIT_FSIZE, rlim_t{request->diskMb} << 20);
    mallopt(M_PERTURB, static_cast<unsigned char>(~poison));
    // What the student forks cannot write to the log.
    madvise(shared, sizeof(Shared), MADV_DONTFORK);
    pthread_atfork(countFork, nullptr, nullptr);
    std::set_terminate(failWithException);
    heapBeforeInitialisers = referee::Snapshot::heapInUse();
}

// ---- The server

void killWorker(pid_t child) {
    kill(child, SIGKILL);
    if (kill(-child, SIGKILL) == 0 || errno != EPERM) {
        return;
    }
    // Some sandboxes let a process signal only its own group, so one is sent to join the worker's.
    const pid_t joiner = fork();
    if (joiner == 0) {
        _exit(setpgid(0, child) == 0 ? kill(0, SIGKILL) : 0);
    }
    if (joiner > 0) {
        waitpid(joiner, nullptr, 0);
    }
}

bool printedTooMuch() {
    const off_t most = off_t{request->outputKb} * 1024;
    return lseek(printedFile, 0, SEEK_CUR) > most || lseek(errorFile, 0, SEEK_END) > most + (off_t{4} << 20);
}

Word currentMember() { return std::min(Word{shared->currentMember}, noMember); }

// A member that has once been stopped at a limit has failed already, so there is no need to wait as long again.
Word allowedCpuMs() { return tables->hasStalled[currentMember()] ? request->cpuMsAfterStall : request->cpuMs; }

// Waits for the worker to end. Returns the limit that one of its calls went over, if any did.
const char* watch(pid_t child, int& status) {
    clockid_t clock = 0;
    clock_getcpuclockid(child, &clock);
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    const timespec tick{0, tickMs * 1000000};
    Word calls = shared->calls;
    // Ticks are counted, not read from a clock, so a machine that is busy or asleep costs nothing.
    long cpuAtStart = 0, ticks = 0;
    const char* exceeded = nullptr;
    for (siginfo_t info{}; waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0;) {
        if (sigtimedwait(&ended, nullptr, &tick) >= 0) {
            continue;
        }
        const long cpu = milliseconds(clock);
        if (calls != shared->calls) {
            calls = shared->calls;
            cpuAtStart = cpu;
            ticks = 0;
        }
        const bool idle = cpu - cpuAtStart < long{request->cpuMs} / 20;
        if (printedTooMuch()) {
            exceeded = "output";
        } else if (filledFolder(Files::keep)) {
            exceeded = "disk";
        } else if (cpu - cpuAtStart > long{allowedCpuMs()}) {
            exceeded = "cpu";
        } else if (++ticks * tickMs > long{request->wallMs} * (idle ? 1 : 20)) {
            exceeded = "wall";
        }
        if (exceeded != nullptr) {
            break;
        }
    }
    // The worker is reaped only now, so that its id cannot have gone to another process.
    killWorker(child);
    waitpid(child, &status, 0);
    filledFolder(Files::remove);
    return exceeded;
}

void logEnding(const char* exceeded, int status) {
    if (exceeded != nullptr || printedTooMuch()) {
        const bool waited = exceeded != nullptr && std::strcmp(exceeded, "wall") == 0;
        logFault(printedTooMuch() ? "output" : exceeded, "", waited ? mostStrikes : strikesForAStall);
        stalledMs += waited ? request->wallMs : allowedCpuMs();
        tables->hasStalled[currentMember()] = true;
    } else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ) {
        logFault("disk", "", strikesForAStall);
    } else if (WIFSIGNALED(status)) {
        char detail[1024] = {};
        const int length = std::snprintf(detail, sizeof detail, "%d ", WTERMSIG(status));
        const off_t start = std::max<off_t>(0, lseek(errorFile, 0, SEEK_END) - 1000);
        require(pread(errorFile, detail + length, 1000, start) >= 0, "read");
        logFault("signal", detail, 1);
    } else {
        logFault("exit", "", 1);
    }
}

void sendLog() {
    const std::size_t size = std::min(std::size_t{shared->used}, logSize);
    referee::server::sendFrame(referee::server::logFrame, size);
    referee::server::send(shared->log, size);
    shared->used = 0;
}

std::size_t printedSize() { return std::min(std::size_t{request->outputKb} * 1024 + shortText, logSize); }

// Each request gets new files and memory, since a worker can write to them.
void openRequest(const referee::server::Received& received) {
    words = static_cast<const Word*>(received.bytes);
    request = reinterpret_cast<const Request*>(words);
    stalledMs = 0;
    if (request->watchesFiles != 0) {
        referee::files::rememberGiven();
    }
    shared = static_cast<Shared*>(mapped(sizeof(Shared), MAP_SHARED | MAP_ANONYMOUS));
    tables = static_cast<Tables*>(mapped(sizeof(Tables), MAP_PRIVATE | MAP_ANONYMOUS));
    printedFile = memfd_create("printed", 0);
    errorFile = memfd_create("errors", 0);
    require(printedFile >= 0 && errorFile >= 0 && fcntl(errorFile, F_SETFL, O_APPEND) == 0, "memfd_create");
    printed = static_cast<char*>(mapped(printedSize(), MAP_SHARED, printedFile));
}

void closeRequest(const referee::server::Received& received) {
    munmap(printed, printedSize());
    close(errorFile);
    close(printedFile);
    munmap(tables, sizeof(Tables));
    munmap(shared, sizeof(Shared));
    munmap(received.bytes, received.size);
}

void noteGivenFiles() {
    referee::files::forEach([](const char* /*name*/, const struct stat& about) {
        if (givenCount < referee::files::mostGiven) {
            givenFiles[givenCount++] = about.st_ino;
        }
    });
}

enum class Role { server, worker };

// Forks workers until every case has been run. It returns in each of them too.
Role runCases() {
    for (Word next = 0; next < request->cases;) {
        shared->currentCase = next;
        shared->currentMember = noMember;
        shared->strikes = 0;
        shared->started = false;
        shared->inCall = false;
        shared->caseOpen = true;
        require(ftruncate(printedFile, shortText) == 0 && ftruncate(errorFile, 0) == 0, "ftruncate");
        require(lseek(printedFile, 0, SEEK_SET) == 0, "lseek");
        if (stalledMs > request->budgetMs) {
            logFault("budget", "", 0);
            sendLog();
            break;
        }
        const pid_t child = referee::server::forkPatiently();
        if (child == 0) {
            return Role::worker;
        }
        int status = 0;
        const char* exceeded = watch(child, status);
        const bool started = shared->started;
        if (shared->caseOpen) {
            logEnding(exceeded, status);
        }
        sendLog();
        tables->strikes[currentMember()] += shared->strikes;
        next = started ? std::max(next, std::min(Word{shared->currentCase}, request->cases)) + 1 : request->cases;
    }
    return Role::server;
}

// Returns only in a worker, which goes on to the static initialisers and to main.
__attribute__((constructor(101))) void serve() {
    namespace server = referee::server;
    // Looking a name up frees the loader's last error, and after a snapshot was restored it would do so again.
    if (isSanitized()) {
        sanitizer();
    }
    server::begin();
    noteGivenFiles();
    do {
        const std::uint64_t usedBefore = server::microsecondsUsed();
        const server::Received received = server::receiveRequest();
        openRequest(received);
        if (runCases() == Role::worker) {
            becomeWorker();
            return;
        }
        closeRequest(received);
        server::sendFrame(server::endFrame, server::microsecondsUsed() - usedBefore);
    } while (server::hasAnotherRequest());
    _exit(0);
}

void keepResult(void* object, bool adopted) {
    objects[call->result] = object;
    objectTypes[call->result] = static_cast<int>(call->resultType);
    isAdopted[call->result] = adopted;
    objectSizes[call->result] = 0;
    objectsEnd = std::max<Word>(objectsEnd, call->result + 1);
}

// The number of the value at the cursor, which must be of the kind that the student's type can take.
std::uint64_t takeHead(referee::Cursor& from, char tag) {
    if (from.tag() != tag) {
        referee::cannotPass();
    }
    if ((*from.position++ & smallNumber) != 0) {
        return static_cast<std::uint64_t>(static_cast<signed char>(*from.position++));
    }
    std::uint64_t number = 0;
    std::memcpy(&number, from.position, sizeof number);
    from.position += sizeof number;
    return number;
}

Word slotOf(int index) {
    referee::Cursor from(index);
    return from.tag() == 'o' ? takeHead(from, 'o') % mostObjects : 0;
}

} // namespace

namespace referee {
REFEREE_USUAL_INSTANCES(template)
}

void* referee::self() { return objects[call->receiver]; }

// These two give way to a student's own, and hand all that is not kept to the sanitizer's.
[[gnu::weak]] void* operator new(std::size_t size) { // NOLINT(misc-new-delete-overloads)
    if (!isSanitized()) {
        void* const block = std::malloc(size);
        return block != nullptr ? block : throw std::bad_alloc();
    }
    if (!isKept(size)) {
        return sanitizer().allocate(size);
    }
    Spare* const spare = findSpare(size);
    void* const block = spare != nullptr ? std::exchange(*spare, {}).block : sanitizer().allocate(size);
    if (spare != nullptr) {
        __asan_unpoison_memory_region(block, size);
        referee_remember(block, size);
    }
    return std::memset(block, poison, size);
}

[[gnu::weak]] void operator delete(void* block, std::size_t size) noexcept {
    if (!isSanitized()) {
        return ::operator delete(block);
    }
    if (block == nullptr || !isKept(size)) {
        return sanitizer().release(block, size);
    }
    if (std::any_of(spares, std::end(spares), [&](const Spare& it) { return it.block == block; })) {
        failWithMemoryError("double-free");
    }
    Spare* const vacant = findSpare(0);
    if (vacant == nullptr || referee_forget(block) == 0) {
        return sanitizer().release(block, size);
    }
    __asan_poison_memory_region(block, size);
    *vacant = {block, size};
}

// Objects are built in poisoned memory, so that a field that is never set shows.
void* operator new(std::size_t size, referee::Fresh /*unused*/) {
    size += isSanitized() ? 0 : objectSlack;
    keepResult(::operator new(size), false);
    objectSizes[call->result] = size;
    return std::memset(objects[call->result], call->zeroed != 0 ? 0 : poison, size);
}

void operator delete(void* block, referee::Fresh /*unused*/) {
    objects[call->result] = nullptr;
    ::operator delete(block);
}

referee::Cursor::Cursor(int index)
    : position(reinterpret_cast<const char*>(words + request->values) +
               reinterpret_cast<const Word*>(call + 1)[index]) {}

char referee::Cursor::tag() const {
    const auto own = static_cast<char>(*position & (smallNumber - 1));
    if (own == 'n' || own == 'b' || own == 'c' || own == 'e') {
        return 'i';
    }
    return own == '(' || own == '<' || own == '{' ? 'l' : own;
}

bool referee::Cursor::takeNull() { return tag() == 'z' && *position++ == 'z'; }

long long referee::Cursor::integer() {
    return tag() == 'r' ? static_cast<long long>(real()) : static_cast<long long>(takeHead(*this, 'i'));
}

double referee::Cursor::real() {
    if (tag() == 'i') {
        return static_cast<double>(static_cast<long long>(takeHead(*this, 'i')));
    }
    const std::uint64_t bits = takeHead(*this, 'r');
    double value = 0;
    std::memcpy(&value, &bits, sizeof value);
    return value;
}

const char* referee::Cursor::text(unsigned long& size) {
    size = takeHead(*this, 's');
    return std::exchange(position, position + size + 1);
}

unsigned long referee::Cursor::count() { return takeHead(*this, 'l'); }

void* referee::Cursor::object(int& type) {
    const Word slot = takeHead(*this, 'o') % mostObjects;
    type = objectTypes[slot];
    return objects[slot];
}

void* referee::object(int index) { return objects[slotOf(index)]; }

void referee::forgetObject(int index) {
    if (Cursor(index).tag() == 'o') {
        objects[slotOf(index)] = nullptr;
    }
}

void referee::forgetSelf() { objects[call->receiver] = nullptr; }

void referee::adopt(void* object) {
    keepResult(object, true);
    if (object == nullptr) {
        answerTag('z');
    }
}

void referee::dropSelf() {
    if (!isAdopted[call->receiver]) {
        ::operator delete(self());
    }
    forgetSelf();
}

bool referee::answerIfObject(const volatile void* address) {
    auto* const found = std::find(objects, objects + mostObjects, address);
    if (address == nullptr || found == objects + mostObjects) {
        return false;
    }
    answerNumber('o', found - objects);
    return true;
}

bool referee::enter(const volatile void* address) {
    if (followedCount == deepestValue) {
        fail("output", "");
    }
    if (std::count(tables->followed, tables->followed + followedCount, address) != 0) {
        return false;
    }
    tables->followed[followedCount++] = address;
    hold(address);
    return true;
}

void referee::leave() { --followedCount; }

void referee::failOnBackLink() { fail("back-link", ""); }

bool referee::hold(const volatile void* block) { return referee_hold == nullptr || referee_hold(block) != 0; }

char* referee::copyText(char* copy, const char* text, unsigned long size) {
    return static_cast<char*>(std::memcpy(copy, text, size));
}

unsigned long referee::lengthOf(const char* text) { return std::strlen(text); }
unsigned long referee::lengthOf(const char* text, unsigned long most) { return strnlen(text, most); }

void referee::feed(int index) {
    unsigned long size = 0;
    const char* text = Cursor(index).text(size);
    const int file = memfd_create("input", 0);
    if (file < 0 || pwrite(file, text, size, 0) < 0 || dup2(file, STDIN_FILENO) < 0 || close(file) != 0) {
        fail("descriptors", "");
    }
    wasFed = true;
    __fpurge(stdin);
    std::clearerr(stdin);
    std::cin.clear();
}

int referee::openFile() {
    const int file = memfd_create("written", 0);
    if (file < 0) {
        fail("descriptors", "");
    }
    return file;
}

void referee::answerFile(int descriptor) {
    const off_t size = lseek(descriptor, 0, SEEK_END);
    if (size < 0) {
        fail("descriptors", "");
    }
    std::string text(static_cast<std::size_t>(size), '\0');
    if (pread(descriptor, text.data(), text.size(), 0) < 0 || close(descriptor) != 0) {
        fail("descriptors", "");
    }
    answerText(text.data(), text.size());
}

void referee::answerTag(char tag) { logTag(tag); }

void referee::cannotPass() {
    closeCase();
    _exit(0);
}

void referee::answerNumber(char tag, long long value) {
    const auto small = static_cast<signed char>(value);
    if (small == value) {
        const char record[] = {static_cast<char>(tag | smallNumber), static_cast<char>(small)};
        append(record, sizeof record);
        return;
    }
    logTag(tag);
    append(&value, sizeof value);
}

void referee::answerReal(double value) {
    logTag('r');
    append(&value, sizeof value);
}

void referee::answerBool(bool value) { answerNumber('b', value ? 1 : 0); }
void referee::answerText(const char* bytes, unsigned long size) { logWholeText('s', bytes, size); }

bool referee::isUnset(const void* bytes, unsigned long size) {
    const auto* first = static_cast<const unsigned char*>(bytes);
    return std::all_of(first, first + size, [](unsigned char byte) { return byte == poison; });
}

// The compiler's checks call these, under names that it fixes.
extern "C" [[noreturn]] void __ubsan_handle_missing_return(void* /*where*/) { fail("no-return", ""); }
extern "C" [[noreturn]] void __ubsan_handle_out_of_bounds(void* /*where*/, void* /*index*/) { fail("bounds", ""); }
extern "C" [[noreturn]] void __ubsan_handle_add_overflow() { fail("overflow", ""); }
extern "C" [[noreturn]] void __ubsan_handle_sub_overflow() { fail("overflow", ""); }
extern "C" [[noreturn]] void __ubsan_handle_mul_overflow() { fail("overflow", ""); }
extern "C" [[noreturn]] void __ubsan_handle_negate_overflow() { fail("overflow", ""); }
extern "C" [[noreturn]] void __ubsan_handle_divrem_overflow() { fail("overflow", ""); }

// The sanitizer calls this before it writes its report.
extern "C" void __asan_on_error() { failWithMemoryError(__asan_get_report_description()); }

// A traced solution calls this at each of its counters. The numbers are described in coverage.rs.
extern "C" int referee_count(int first, int outcome) {
    const auto counter = static_cast<Word>(first + outcome) % mostCounters;
    if (tables->passes[counter] == 0) {
        tables->passed[tables->passedCount++] = counter;
    }
    tables->passes[counter] += tables->passes[counter] < UINT8_MAX ? 1 : 0;
    return outcome;
}

// A solution with many mutants in it asks this which of them to be. It may do so before `main`.
extern "C" int referee_is_mutant(int number) {
    static const std::pair<long, long> chosen = [] {
        const char* text = std::getenv("REFEREE_MUTANTS");
        if (text == nullptr || *text == '\0') {
            return std::pair(-1L, -1L);
        }
        char* rest = nullptr;
        const long first = std::strtol(text, &rest, 10);
        return std::pair(first, *rest == '\0' ? first : std::strtol(rest, nullptr, 10));
    }();
    return number == chosen.first || number == chosen.second ? 1 : 0;
}

// The solution calls this beyond the bounds of a table, and so often that a new worker each time would take too long.
// What the call had allocated is lost, so the worker does end now and then.
extern "C" [[noreturn]] void referee_rule_out() {
    static Word count;
    logFault("ruled-out", "", 0);
    if (++count == mostRuledOut) {
        _exit(0);
    }
    shared->inCall = false;
    std::cout.flush();
    std::fflush(stdout);
    forgetPrinted();
    std::longjmp(afterCase, 1);
}

// Takes the place of a function that does not compile or was never defined.
extern "C" [[noreturn]] void referee_unavailable() { fail("unavailable", ""); }

int main() {
    // What the static initialisers printed belongs to no call.
    std::cout.flush();
    std::fflush(stdout);
    forgetPrinted();
    shared->started = true;
    Word index = shared->currentCase;
    referee::Snapshot snapshot;
    if (request->isolated != 0 && index + 1 < request->cases) {
        snapshot.take(heapBeforeInitialisers);
    }
    bool canGoOn = true;
    while (canGoOn) {
        runCase(index++);
        const bool hasMore = index < request->cases && shared->used < logSize / 4;
        canGoOn = hasMore && (request->isolated == 0 || (!wasFed && snapshot.restore()));
    }
    _exit(0);
}
