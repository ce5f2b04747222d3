package referee_runtime;

import java.lang.reflect.Array;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.BaseStream;

/** Writes an object as a value for the grader. */
final class Results {
    private static final int MOST_ITEMS = 500_000;
    private static final int DEEPEST = 60;
    private static final Object[] NO_ARGUMENTS = {};

    private final Program program;
    private final Log log;
    /** The objects that are written as their slots, and not by what they hold. */
    private final List<Object> known;
    /** The objects around the one that is being written. */
    private final List<Object> around = new ArrayList<>();
    private int count;

    Results(Program program, Log log, List<Object> known) {
        this.program = program;
        this.log = log;
        this.known = known;
    }

    static int placeOf(Object wanted, List<Object> objects) {
        for (int place = 0; place < objects.size(); place++) {
            if (objects.get(place) == wanted) {
                return place;
            }
        }
        return -1;
    }

    private void countOne() {
        if (++count > MOST_ITEMS) {
            throw Hooks.stop("output");
        }
    }

    void write(Object value) {
        countOne();
        if (value == null) {
            log.tag('z');
        } else if (value instanceof String text) {
            log.text('s', text);
        } else if (value instanceof Boolean flag) {
            log.head('b', flag ? 1 : 0);
        } else if (value instanceof Number number && !program.owns(number.getClass())) {
            number(number);
        } else if (value instanceof Character letter) {
            character(letter);
        } else if (value instanceof Enum<?> constant) {
            log.record('C', constant.getDeclaringClass().getSimpleName() + "." + constant.name());
        } else if (placeOf(value, known) >= 0) {
            log.head('o', placeOf(value, known));
        } else if (around.size() == DEEPEST || placeOf(value, around) >= 0) {
            log.record('C', "...");
        } else {
            around.add(value);
            compound(value);
            around.remove(around.size() - 1);
        }
    }

    private void number(Number number) {
        if (number instanceof Integer || number instanceof Long || number instanceof Short || number instanceof Byte) {
            log.head('i', number.longValue());
        } else if (number instanceof Double) {
            log.wide('r', Double.doubleToLongBits(number.doubleValue()));
        } else if (number instanceof BigInteger) {
            log.text('I', number.toString());
        } else {
            // A float is widened by its digits, so that 0.1f is 0.1.
            log.wide('r', Double.doubleToLongBits(Double.parseDouble(number.toString())));
        }
    }

    private void character(char letter) {
        if (letter <= Byte.MAX_VALUE) {
            log.head('c', letter);
        } else {
            log.text('s', String.valueOf(letter));
        }
    }

    private void items(char tag, Iterator<?> iterator) {
        List<Object> items = new ArrayList<>();
        while (iterator.hasNext()) {
            countOne();
            items.add(iterator.next());
        }
        log.head(tag, items.size());
        for (Object item : items) {
            write(item);
        }
    }

    private void compound(Object value) {
        Program.Shown shown = program.shown(value.getClass());
        if (value.getClass().isArray()) {
            log.head('l', Array.getLength(value));
            for (int place = 0; place < Array.getLength(value); place++) {
                write(Array.get(value, place));
            }
        } else if (shown != null && shown.looks().length > 0) {
            instance(value, shown);
        } else if (value instanceof Collection<?> items) {
            items(value instanceof Set || value instanceof PriorityQueue ? '<' : 'l', items.iterator());
        } else if (value instanceof Map<?, ?> map) {
            items('{', map.entrySet().iterator());
        } else if (value instanceof Map.Entry<?, ?> entry) {
            items('l', Arrays.asList(entry.getKey(), entry.getValue()).iterator());
        } else if (value instanceof Iterator<?> iterator) {
            items('l', iterator);
        } else if (value instanceof Iterable<?> items && !(value instanceof java.nio.file.Path)) {
            items('l', items.iterator());
        } else if (program.owns(value.getClass())) {
            log.record('O', shown == null ? "object" : shown.name());
        } else {
            ofTheLibrary(value);
        }
    }

    private void ofTheLibrary(Object value) {
        if (value instanceof CharSequence) {
            log.text('s', value.toString());
        } else if (value instanceof Optional<?> optional) {
            items('(', (optional.isEmpty() ? List.of() : List.of(optional.get())).iterator());
        } else if (value instanceof OptionalInt optional) {
            items('(', optional.stream().iterator());
        } else if (value instanceof OptionalLong optional) {
            items('(', optional.stream().iterator());
        } else if (value instanceof OptionalDouble optional) {
            items('(', optional.stream().iterator());
        } else if (value instanceof BaseStream<?, ?> stream) {
            items('l', stream.iterator());
        } else {
            String text = value.toString();
            boolean isAddress = text.startsWith(value.getClass().getName() + "@");
            log.record('C', isAddress ? "<an object>" : text);
        }
    }

    private void instance(Object value, Program.Shown shown) {
        log.head('O', 1 + shown.looks().length);
        log.text('s', shown.name());
        for (Operation look : shown.looks()) {
            Object seen;
            try {
                seen = look.call(value, NO_ARGUMENTS);
            } catch (ReflectiveOperationException thrown) {
                // An observer that throws or is missing shows nothing.
                seen = null;
            }
            write(seen);
        }
    }
}
