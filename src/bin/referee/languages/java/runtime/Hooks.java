package referee_runtime;

import java.util.BitSet;

/** What the grader's copy of a source file calls. syntax/counters.rs writes those calls into it. */
public final class Hooks {
    /** A call that is late after fewer steps has only been loading the library's classes. */
    private static final long STEPS_OF_A_LOOP = 10_000;

    static final BitSet REACHED = new BitSet();
    static long steps;
    static long mostSteps = Long.MAX_VALUE;
    static volatile boolean isLate;
    /** Why the present call was stopped. It is kept here, because the code may catch the error. */
    static String fault;

    private Hooks() {}

    private static final class Stop extends Error {
        private static final long serialVersionUID = 1;

        Stop() { super(null, null, false, false); }
    }

    static Error stop(String cause) {
        if (fault == null) {
            fault = cause;
        }
        return new Stop();
    }

    /** Begins each method, and each round of a loop. */
    public static void step() {
        if (++steps > mostSteps || isLate && steps > STEPS_OF_A_LOOP) {
            throw stop("cpu");
        }
    }

    /** Stands for System.exit. */
    public static void exit(int status) { throw stop("exit"); }

    /** Is thrown by what stands in the place of a method that does not compile. */
    public static Error lost() { return stop("unavailable"); }

    /** Notes that a numbered statement of the solution was reached. */
    public static void at(int code) { REACHED.set(code); }

    /** Notes which way a numbered decision of the solution went. */
    public static boolean decided(int code, boolean value) {
        REACHED.set(value ? code + 1 : code);
        return value;
    }
}
