package referee_runtime;

import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;

/** Reads the grader's requests and sends the replies. driver/host.rs describes the frames. */
final class Channel {
    private static final int LOG_FRAME = 1, END_FRAME = 2;
    /** The grader asks again for the scripts that get no answer. */
    private static final int FULL = 16 << 20;

    private final DataInputStream in = new DataInputStream(new FileInputStream(FileDescriptor.in));
    private final FileOutputStream out = new FileOutputStream(FileDescriptor.out);
    private final Log log = new Log();
    private long reportedMillis;

    Request read() throws IOException {
        byte[] length = new byte[Long.BYTES];
        in.readFully(length);
        byte[] bytes = new byte[(int)Log.buffer(length).getLong()];
        in.readFully(bytes);
        return new Request(bytes);
    }

    synchronized void add(Log records) { log.append(records.bytes, records.length); }

    synchronized void endCase() { log.tag('.'); }

    synchronized boolean isFull() { return log.length > FULL; }

    synchronized void reply() throws IOException {
        long millis = Watchdog.cpuMillis();
        Log frames = new Log();
        frames.wide(LOG_FRAME, log.length);
        frames.append(log.bytes, log.length);
        frames.wide(END_FRAME, 1000 * (millis - reportedMillis));
        out.write(frames.bytes, 0, frames.length);
        reportedMillis = millis;
        log.length = 0;
    }

    /** Ends the present call with a fault, and then the process. The grader starts another. */
    synchronized void giveUp(String fault) {
        try {
            log.record('F', fault);
            endCase();
            reply();
        } catch (IOException closed) {
            // The grader has gone.
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }
}
