package referee_runtime;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;

/** Describes to the grader what a call threw. */
final class Thrown {
    private static final int LONGEST_TEXT = 300;

    private Thrown() {}

    /** What the code itself threw, without the wrappers of reflection and of a class's initialiser. */
    static Throwable unwrapped(Throwable thrown) {
        boolean isWrapper =
            thrown instanceof InvocationTargetException || thrown instanceof ExceptionInInitializerError;
        return isWrapper && thrown.getCause() != null ? unwrapped(thrown.getCause()) : thrown;
    }

    private static String textOf(Throwable thrown) {
        try {
            String text = thrown.getMessage();
            return text == null ? "" : text.substring(0, Math.min(text.length(), LONGEST_TEXT));
        } catch (RuntimeException | Error failure) {
            return "";
        }
    }

    static void write(Throwable thrown, Program program, Log log) {
        if (thrown instanceof StackOverflowError) {
            log.record('t', "memory-error stack-overflow");
            return;
        }
        List<String> classes = new ArrayList<>();
        for (Class<?> type = thrown.getClass(); type != Throwable.class; type = type.getSuperclass()) {
            classes.add(type.getSimpleName());
        }
        String text = textOf(thrown);
        String kind =
            thrown instanceof AssertionError ? "assertion " : "exception " + thrown.getClass().getSimpleName();
        log.head('t', 4);
        log.text('s', text.isEmpty() ? kind : kind + ": " + text);
        log.head('l', classes.size());
        for (String name : classes) {
            log.text('s', name);
        }
        log.text('s', text);
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (program.classes.containsKey(frame.getClassName())) {
                log.head('l', 1);
                log.head('l', 2);
                log.text('s', String.valueOf(frame.getFileName()));
                log.head('i', frame.getLineNumber());
                return;
            }
        }
        log.head('l', 0);
    }
}
