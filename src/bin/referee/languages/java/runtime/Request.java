package referee_runtime;

import java.nio.ByteBuffer;

/** What the grader asks for. driver/request.rs describes it. */
final class Request {
    private static final int HEADER_WORDS = 16;

    final int cpuMillis;
    final int wallMillis;
    final int mostOutput;
    final int budgetMillis;
    final int caseCount;
    private final int[] words;
    private final ByteBuffer buffer;
    private final int table;
    private final int values;
    private final int setup;

    Request(byte[] bytes) {
        buffer = Log.buffer(bytes);
        words = new int[buffer.getInt(Integer.BYTES * (HEADER_WORDS - 2))];
        buffer.asIntBuffer().get(words);
        cpuMillis = words[0];
        wallMillis = words[2];
        mostOutput = words[4] << 10;
        budgetMillis = words[7] < 0 ? Integer.MAX_VALUE : words[7];
        caseCount = words[12];
        table = words[13];
        values = Integer.BYTES * words.length;
        setup = values + words[15];
    }

    /** One call of a case. */
    final class Call {
        private final int at;

        Call(int at) { this.at = at; }

        int operation() { return words[at] & 0xFFFFF; }

        int receiver() { return words[at + 1] & 0xFFFF; }

        int result() { return words[at + 1] >>> 16; }

        boolean creates() { return (words[at + 2] >> 24 & 1) != 0; }

        boolean isExample() { return (words[at + 2] >> 26 & 1) != 0; }

        private int count() { return words[at + 2] >> 16 & 0xFF; }

        Value[] arguments() {
            Value[] arguments = new Value[count()];
            for (int place = 0; place < arguments.length; place++) {
                arguments[place] = new Value(buffer.position(values + words[at + 3 + place]));
            }
            return arguments;
        }
    }

    Call[] calls(int place) {
        int at = words[table + place];
        Call[] calls = new Call[words[at++]];
        for (int index = 0; index < calls.length; index++) {
            calls[index] = new Call(at);
            at += 3 + calls[index].count();
        }
        return calls;
    }

    Value setup() { return new Value(buffer.position(setup)); }

    boolean hasSetup(Value earlier) { return earlier.isEncodedAs(buffer.array(), setup, buffer.capacity()); }
}
