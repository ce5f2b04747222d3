package referee_runtime;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Records for the grader. driver/log.rs describes them. */
final class Log {
    private static final boolean IS_LITTLE_ENDIAN = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;

    byte[] bytes = new byte[1 << 12];
    int length;

    static ByteBuffer buffer(byte[] bytes) { return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()); }

    private void reserve(int more) {
        if (length + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, 2 * (length + more));
        }
    }

    void tag(int tag) {
        reserve(1);
        bytes[length++] = (byte)tag;
    }

    /** A tag, and a number in eight bytes. */
    void wide(int tag, long number) {
        tag(tag);
        for (int place = 0; place < Long.BYTES; place++) {
            tag((int)(number >> Byte.SIZE * (IS_LITTLE_ENDIAN ? place : Long.BYTES - 1 - place)));
        }
    }

    void head(char tag, long number) {
        if (number != (byte)number) {
            wide(tag, number);
            return;
        }
        reserve(2);
        bytes[length++] = (byte)(tag | Value.SMALL_NUMBER);
        bytes[length++] = (byte)number;
    }

    void append(byte[] more, int count) {
        reserve(count);
        System.arraycopy(more, 0, bytes, length, count);
        length += count;
    }

    void text(char tag, byte[] text, int count) {
        head(tag, count);
        append(text, count);
        tag(0);
    }

    void text(char tag, String text) {
        byte[] encoded = text.getBytes(StandardCharsets.UTF_8);
        text(tag, encoded, encoded.length);
    }

    /** A record with one text in it, such as a fault or a piece of code. */
    void record(char tag, String text) {
        head(tag, 1);
        text('s', text);
    }
}
