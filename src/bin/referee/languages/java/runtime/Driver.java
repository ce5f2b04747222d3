package referee_runtime;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/**
 * Calls Java methods for the grader. It is told what to call, and never what to expect.
 *
 * <p>Every submission pays for the JVM's start, so the driver has no lambda and no stream, which are slow to load.
 */
public final class Driver extends Thread {
    /** Twice what `java` gives a program, since the driver's own frames and counters take some. */
    private static final long STACK_BYTES = 2 << 20;

    private final Channel channel = new Channel();
    private final Watchdog watchdog = new Watchdog(channel);
    private final Console console = new Console();
    private Worker worker;

    private Driver() { super(null, null, "main", STACK_BYTES); }

    private void answer(Request request) throws IOException {
        if (worker == null || !request.hasSetup(worker.program.setup)) {
            worker = new Worker(new Program(request.setup()), channel, watchdog, console);
        }
        console.mostOutput = request.mostOutput;
        watchdog.watch(request);
        boolean goesOn = true;
        for (int place = 0; place < request.caseCount && goesOn; place++) {
            goesOn = worker.run(request.calls(place)) && !channel.isFull() && !watchdog.isOverBudget();
        }
        watchdog.watch(null);
        channel.reply();
    }

    @Override
    public void run() {
        try {
            while (true) {
                answer(channel.read());
            }
        } catch (IOException closed) {
            Runtime.getRuntime().halt(0);
        } catch (OutOfMemoryError full) {
            worker = null;
            channel.giveUp("memory");
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    /** Each JVM draws an order for the items of {@code Set.of} and {@code Map.of}, and no mark may depend on a draw. */
    private static void fixOrderOfCollections() {
        try {
            Class<?> type = Class.forName("jdk.internal.misc.Unsafe");
            Object unsafe = type.getMethod("getUnsafe").invoke(null);
            Class<?> holder = Class.forName("java.util.ImmutableCollections");
            Method offset = type.getMethod("staticFieldOffset", Field.class);
            type.getMethod("putLong", Object.class, long.class, long.class)
                .invoke(unsafe, holder, offset.invoke(unsafe, holder.getDeclaredField("SALT32L")), 0L);
            type.getMethod("putBoolean", Object.class, long.class, boolean.class)
                .invoke(unsafe, holder, offset.invoke(unsafe, holder.getDeclaredField("REVERSE")), true);
        } catch (ReflectiveOperationException otherLibrary) {
            // The order stays as it was drawn.
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        fixOrderOfCollections();
        Driver driver = new Driver();
        // This is for an exit that the source does not show, such as one in a jar.
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                driver.channel.giveUp("exit");
            }
        });
        driver.start();
        driver.watchdog.run();
    }
}
