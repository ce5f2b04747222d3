package referee_runtime;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Runs the scripts of one program. */
final class Worker {
    /** After it has filled the memory in so many steps, a call is taken to do so again at a fraction of them. */
    private static final long STEPS_OF_FILLING = 100_000, HURRY = 20;
    /** One call's records may take so many times the limit on output. A number is longer here than in print. */
    private static final int OUTPUT_TO_RECORDS = 5, MOST_OF_AN_EXAMPLE = 8 << 20;

    final Program program;
    private final Channel channel;
    private final Watchdog watchdog;
    private final Console console;
    private final Statics statics;
    private final List<Object> objects = new ArrayList<>();
    private final Arguments maker;
    private final Log log = new Log();

    /** What may follow a call. */
    private enum Next { CALL, SCRIPT, REQUEST }

    Worker(Program program, Channel channel, Watchdog watchdog, Console console) {
        this.program = program;
        this.channel = channel;
        this.watchdog = watchdog;
        this.console = console;
        statics = new Statics(program, console);
        maker = new Arguments(program, objects);
    }

    private void begin(long mostSteps) {
        console.reset();
        Thread.interrupted();
        Hooks.fault = null;
        Hooks.steps = 0;
        Hooks.mostSteps = mostSteps;
        Hooks.REACHED.clear();
        watchdog.begin();
        log.length = 0;
    }

    /** Whether a field of an object is this very array or collection. */
    private boolean keeps(Object holder, Object argument) throws IllegalAccessException {
        for (Class<?> type = holder.getClass(); program.owns(type); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                boolean isOwn = !Modifier.isStatic(field.getModifiers()) && field.trySetAccessible();
                if (isOwn && field.get(holder) == argument) {
                    return true;
                }
            }
        }
        return false;
    }

    private void writeChanges(Value[] values, Object[] arguments, Object holder) throws IllegalAccessException {
        for (int place = 0; place < arguments.length; place++) {
            if (!values[place].isContainer() && !(arguments[place] instanceof StringBuilder)) {
                continue;
            }
            int start = log.length;
            log.head('a', place);
            int content = log.length;
            if (holder != null && keeps(holder, arguments[place])) {
                log.record('C', "kept");
            } else {
                new Results(program, log, objects).write(arguments[place]);
            }
            if (values[place].isEncodedAs(log.bytes, content, log.length)) {
                log.length = start;
            }
        }
    }

    private Next call(Request.Call call, Operation operation) throws ReflectiveOperationException {
        Value[] values = call.arguments();
        Object[] arguments = new Object[values.length - (operation.isTypedTo ? 1 : 0)];
        for (int place = 0; place < arguments.length; place++) {
            arguments[place] = maker.make(values[place], operation.typeOf(place, values[place]));
        }
        if (operation.isTypedTo) {
            console.type(Arguments.lines(values[arguments.length]));
        }
        Object receiver = operation.hasReceiver() ? objects.get(call.receiver()) : null;
        Object result = operation.call(receiver, arguments);
        boolean isMade = call.creates() && result != null;
        if (isMade) {
            while (objects.size() <= call.result()) {
                objects.add(null);
            }
            objects.set(call.result(), result);
            log.head('o', call.result());
        } else {
            new Results(program, log, List.of()).write(result);
        }
        writeChanges(values, arguments, isMade ? result : receiver);
        return isMade == call.creates() ? Next.CALL : Next.SCRIPT;
    }

    /** Writes why a call was stopped. A dear fault ends the request, so that the grader can give the member up. */
    private Next stopped(String fault) {
        boolean isCheap = fault.equals("exit") || fault.equals("unavailable") || program.isSolution && !Hooks.isLate;
        log.length = 0;
        log.record(isCheap ? 't' : 'F', fault);
        return isCheap ? Next.SCRIPT : Next.REQUEST;
    }

    private Next step(Request.Call call) throws IOException {
        Operation operation = program.operations[call.operation()];
        begin(Math.min(program.mostSteps[call.isExample() ? 1 : 0], operation.stepsToNoMemory / HURRY));
        Next next;
        try {
            next = call(call, operation);
        } catch (ReflectiveOperationException | RuntimeException | Error wrapped) {
            Throwable thrown = Thrown.unwrapped(wrapped);
            log.length = 0;
            if (thrown instanceof OutOfMemoryError) {
                objects.clear();
                statics.forget();
                operation.stepsToNoMemory = Hooks.steps > STEPS_OF_FILLING ? Hooks.steps : operation.stepsToNoMemory;
                Hooks.fault = "memory";
            } else {
                Thrown.write(thrown, program, log);
            }
            next = call.creates() || thrown instanceof Error ? Next.SCRIPT : Next.CALL;
        }
        boolean isGenerated = program.isSolution && !call.isExample();
        if (log.length > (isGenerated ? OUTPUT_TO_RECORDS * console.mostOutput : MOST_OF_AN_EXAMPLE)) {
            Hooks.stop("output");
        }
        if (Hooks.fault != null) {
            next = stopped(Hooks.steps > operation.stepsToNoMemory / HURRY ? "memory" : Hooks.fault);
        }
        if (next != Next.REQUEST) {
            console.writeTo(log);
            for (int code = Hooks.REACHED.nextSetBit(0); code >= 0; code = Hooks.REACHED.nextSetBit(code + 1)) {
                log.head('m', code);
            }
            log.tag(';');
        }
        channel.add(log);
        return next;
    }

    /** Says whether another script may follow in the same request. */
    boolean run(Request.Call[] script) throws IOException {
        begin(Long.MAX_VALUE);
        objects.clear();
        if (Locale.getDefault() != Locale.US) {
            Locale.setDefault(Locale.US);
        }
        statics.reset();
        Next next = Next.CALL;
        for (int place = 0; place < script.length && next == Next.CALL; place++) {
            next = step(script[place]);
        }
        channel.endCase();
        return next != Next.REQUEST;
    }
}
