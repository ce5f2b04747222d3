package referee_runtime;

import java.io.FileInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** Holds each call to its time, from a thread of its own. */
final class Watchdog {
    private static final int TICK_MILLIS = 10;
    /** A late call that takes no step in this further time is stuck in the library, and only the JVM's end stops it. */
    private static final int GRACE_MILLIS = 500;
    /** A call that has had a core for one part in so many of its time is busy on a crowded machine, and not asleep. */
    private static final int BUSY_SHARE = 20;
    /** The places of the two CPU times in /proc/self/stat, after the name. They are in hundredths of a second. */
    private static final int USER_TIME = 11, SYSTEM_TIME = 12;

    private final Channel channel;
    /** There is none between requests. */
    private Request request;
    private long requestStart;
    private long calls;
    private volatile boolean isOverBudget;

    Watchdog(Channel channel) { this.channel = channel; }

    /** Of the whole process, since a call also pays for the garbage that it makes. */
    static long cpuMillis() throws IOException {
        try (FileInputStream file = new FileInputStream("/proc/self/stat")) {
            byte[] bytes = new byte[1024];
            String text = new String(bytes, 0, file.read(bytes), StandardCharsets.ISO_8859_1);
            String[] fields = text.substring(text.lastIndexOf(')') + 2).split(" ");
            return 10 * (Long.parseLong(fields[USER_TIME]) + Long.parseLong(fields[SYSTEM_TIME]));
        }
    }

    synchronized void watch(Request next) throws IOException {
        requestStart = next == null ? 0 : cpuMillis();
        request = next;
        isOverBudget = false;
        begin();
        notifyAll();
    }

    synchronized void begin() {
        calls++;
        Hooks.isLate = false;
    }

    boolean isOverBudget() { return isOverBudget; }

    synchronized void run() throws IOException, InterruptedException {
        long watched = -1;
        long cpuStart = 0;
        long wallMillis = 0;
        while (true) {
            wait(request == null ? 0 : TICK_MILLIS);
            if (request == null) {
                continue;
            }
            long cpu = cpuMillis();
            isOverBudget = cpu - requestStart > request.budgetMillis;
            if (watched != calls) {
                watched = calls;
                cpuStart = cpu;
                wallMillis = 0;
            }
            wallMillis += TICK_MILLIS;
            Hooks.isLate = cpu - cpuStart > request.cpuMillis;
            if (cpu - cpuStart > request.cpuMillis + GRACE_MILLIS) {
                channel.giveUp("cpu");
            } else if (wallMillis > request.wallMillis && cpu - cpuStart < wallMillis / BUSY_SHARE) {
                channel.giveUp("wall");
            }
        }
    }
}
