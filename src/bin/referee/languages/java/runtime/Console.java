package referee_runtime;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Stands for standard input and output. */
final class Console {
    private static final byte[] NOTHING = {};

    int mostOutput;
    private final Log printed = new Log();
    private final InputStream in = new Keyboard();
    private final PrintStream err = new PrintStream(OutputStream.nullOutputStream());
    private PrintStream out;
    private byte[] typed = NOTHING;
    private int read;

    private final class Screen extends OutputStream {
        @Override
        public void write(int value) {
            printed.tag(value);
            if (printed.length > mostOutput) {
                throw Hooks.stop("output");
            }
        }

        @Override
        public void close() {
            out = null;
        }
    }

    /** It gives one line at a time, as a terminal does, so that several scanners can share it. */
    private final class Keyboard extends InputStream {
        @Override
        public int read() {
            // An unfinished line is a prompt, and no prompt is compared.
            while (printed.length > 0 && printed.bytes[printed.length - 1] != '\n') {
                printed.length--;
            }
            return read < typed.length ? typed[read++] & 0xFF : -1;
        }

        @Override
        public int read(byte[] into, int start, int most) {
            int count = 0;
            for (int next = 0; count < most && next != '\n' && (next = read()) >= 0; count++) {
                into[start + count] = (byte)next;
            }
            return count == 0 && most > 0 ? -1 : count;
        }
    }

    /** Gets ready for a call, whatever the last one has done to the streams. */
    void reset() {
        // A stream that was stopped in the middle of a text still holds the rest.
        if (out == null || Hooks.fault != null) {
            out = new PrintStream(new Screen(), false, StandardCharsets.UTF_8);
        }
        if (System.out != out || System.in != in || System.err != err) {
            System.setOut(out);
            System.setIn(in);
            System.setErr(err);
        }
        printed.length = 0;
        typed = NOTHING;
        read = 0;
    }

    void type(String text) { typed = text.getBytes(StandardCharsets.UTF_8); }

    boolean hasPrinted() { return printed.length > 0; }

    void writeTo(Log log) {
        if (hasPrinted()) {
            log.text('p', printed.bytes, printed.length);
        }
    }
}
