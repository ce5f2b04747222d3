package referee_runtime;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A value as the grader sends it. driver/values.rs describes the encoding. */
final class Value {
    static final int SMALL_NUMBER = 0x80;
    private static final Value[] NO_ITEMS = {};

    final char tag;
    final long number;
    final Value[] items;
    private final byte[] request;
    private final int start;
    private final int end;

    /** Reads the value at the buffer's position. */
    Value(ByteBuffer buffer) {
        request = buffer.array();
        start = buffer.position();
        int first = buffer.get() & 0xFF;
        tag = (char)(first & ~SMALL_NUMBER);
        number = tag == 'z' ? 0 : first >= SMALL_NUMBER ? buffer.get() : buffer.getLong();
        if (tag == 's' || tag == 'I') {
            buffer.position(buffer.position() + (int)number + 1);
        }
        items = isContainer() || tag == 'C' ? new Value[(int)number] : NO_ITEMS;
        for (int place = 0; place < items.length; place++) {
            items[place] = new Value(buffer);
        }
        end = buffer.position();
    }

    boolean isContainer() { return tag == 'l' || tag == '<' || tag == '{' || tag == '('; }

    byte[] bytes() { return Arrays.copyOfRange(request, end - 1 - (int)number, end - 1); }

    /** It is a new string every time, so that code which compares strings with == fails as it does in real use. */
    String text() { return new String(request, end - 1 - (int)number, (int)number, StandardCharsets.UTF_8); }

    boolean isEncodedAs(byte[] other, int from, int to) { return Arrays.equals(request, start, end, other, from, to); }
}
