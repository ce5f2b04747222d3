/* Loaded before a console program, to give it a clock and random bytes that follow from REFEREE_SEED alone. */

#define _GNU_SOURCE
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define SECOND 1000000000ULL
/* Each reading moves the clock on, so that a loop which waits for it ends. */
#define TICK 1000003ULL
/* The start of 2024. Every reading is in the past, so a wait until such a time cannot hang. */
#define EPOCH 1704067200ULL
#define DAY 86400ULL

static uint64_t readings, draws;

/* The output function of SplitMix64. */
static uint64_t mixed(uint64_t number) {
    const char* seed = getenv("REFEREE_SEED");
    number = (number + 1) * 0x9e3779b97f4a7c15ULL + (seed ? strtoull(seed, NULL, 10) : 0) * 0xd1342543de82ef95ULL;
    number = (number ^ (number >> 30)) * 0xbf58476d1ce4e5b9ULL;
    number = (number ^ (number >> 27)) * 0x94d049bb133111ebULL;
    return number ^ (number >> 31);
}

static uint64_t draw(void) { return mixed(__atomic_add_fetch(&draws, 1, __ATOMIC_RELAXED)); }

static uint64_t since_start(void) {
    return mixed(0) % SECOND + __atomic_add_fetch(&readings, 1, __ATOMIC_RELAXED) * TICK;
}

static uint64_t since_1970(void) { return (EPOCH + mixed(0) % DAY) * SECOND + since_start(); }

/* Every launcher of a JVM has this: java, javac and the rest. */
extern void JLI_Launch(void) __attribute__((weak));

/* The JVM's own threads do, and a Java program reads the clock through the JVM_ functions. So does make, which
 * compares it with the times of files. */
static int needs_real_time(void) {
    const char* name = program_invocation_short_name;
    return JLI_Launch != NULL || strcmp(name, "make") == 0 || strcmp(name, "gmake") == 0;
}

int clock_gettime(clockid_t clock, struct timespec* now) {
    if (needs_real_time()) {
        return (int)syscall(SYS_clock_gettime, clock, now);
    }
    uint64_t nanoseconds = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ? since_1970() : since_start();
    now->tv_sec = (time_t)(nanoseconds / SECOND);
    now->tv_nsec = (long)(nanoseconds % SECOND);
    return 0;
}

int gettimeofday(struct timeval* restrict now, void* restrict zone) {
    struct timespec exact;
    (void)zone;
    clock_gettime(CLOCK_REALTIME, &exact);
    now->tv_sec = exact.tv_sec;
    now->tv_usec = exact.tv_nsec / 1000;
    return 0;
}

time_t time(time_t* stored) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (stored) {
        *stored = now.tv_sec;
    }
    return now.tv_sec;
}

clock_t clock(void) { return (clock_t)(since_start() / (SECOND / CLOCKS_PER_SEC)); }

/* A program that sleeps in order to get another seed from the clock gets one. */
int nanosleep(const struct timespec* length, struct timespec* left) {
    if (needs_real_time()) {
        return (int)syscall(SYS_nanosleep, length, left);
    }
    __atomic_add_fetch(&readings, ((uint64_t)length->tv_sec * SECOND + length->tv_nsec) / TICK + 1, __ATOMIC_RELAXED);
    return (int)syscall(SYS_nanosleep, length, left);
}

int usleep(useconds_t length) {
    struct timespec exact = {length / 1000000, length % 1000000 * 1000L};
    return nanosleep(&exact, NULL);
}

unsigned sleep(unsigned length) {
    struct timespec exact = {length, 0}, left = {0, 0};
    return nanosleep(&exact, &left) == 0 ? 0 : (unsigned)left.tv_sec;
}

int getentropy(void* buffer, size_t length) {
    for (size_t index = 0; index < length; index++) {
        ((unsigned char*)buffer)[index] = (unsigned char)draw();
    }
    return 0;
}

ssize_t getrandom(void* buffer, size_t length, unsigned flags) {
    (void)flags;
    getentropy(buffer, length);
    return (ssize_t)length;
}

/* What std::random_device calls in libstdc++. */
unsigned random_device_value(void* device) __asm__("_ZNSt13random_device9_M_getvalEv");
unsigned random_device_value(void* device) {
    (void)device;
    return (unsigned)draw();
}

int64_t JVM_NanoTime(void* environment, void* owner) {
    (void)environment, (void)owner;
    return (int64_t)since_start();
}

int64_t JVM_CurrentTimeMillis(void* environment, void* owner) {
    (void)environment, (void)owner;
    return (int64_t)(since_1970() / 1000000);
}
