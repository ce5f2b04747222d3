import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * The JDK's compiler, kept running. It reads sources from memory, writes classes to memory, and runs none of the code
 * that it is given. toolchain/compiler.rs is the other end, and describes what is sent.
 */
public final class Compiler {
    private static final int BUILT = 0, FAILED = 1, TOO_SLOW = 2, TOO_LARGE = 3;
    private static final long STACK_BYTES = 16 << 20;

    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    /** It is kept, because it remembers what the JDK and the jars hold. */
    private final StandardJavaFileManager files =
        javac.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
    private final DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
    private final DataOutputStream out = new DataOutputStream(new BufferedOutputStream(System.out, 1 << 16));
    private List<File> classPath;

    private Compiler() throws IOException {
        files.setLocation(StandardLocation.SOURCE_PATH, List.of());
        files.setLocation(StandardLocation.ANNOTATION_PROCESSOR_PATH, List.of());
    }

    private static final class Source extends SimpleJavaFileObject {
        private final String path;
        private final String text;

        Source(String path, String text) {
            super(new File("/" + path).toURI(), Kind.SOURCE);
            this.path = path;
            this.text = text;
        }

        @Override
        public String getName() {
            return path;
        }

        @Override
        public CharSequence getCharContent(boolean ignoresErrors) {
            return text;
        }
    }

    private static final class Classes extends ForwardingJavaFileManager<StandardJavaFileManager> {
        final Map<String, ByteArrayOutputStream> written = new TreeMap<>();

        Classes(StandardJavaFileManager files) { super(files); }

        @Override
        public boolean contains(Location location, FileObject file) throws IOException {
            return file instanceof Source || super.contains(location, file);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind,
                                                   FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:/class"), kind) {
                @Override
                public OutputStream openOutputStream() {
                    written.put(name, new ByteArrayOutputStream());
                    return written.get(name);
                }
            };
        }
    }

    private byte[] readBytes() throws IOException { return in.readNBytes(in.readInt()); }

    private String readText() throws IOException { return new String(readBytes(), StandardCharsets.UTF_8); }

    private void write(byte[] bytes) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    /** A jar is named by its hash, and comes with its bytes only the first time. */
    private void readClassPath() throws IOException {
        List<File> jars = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            File jar = new File(readText());
            byte[] bytes = readBytes();
            if (bytes.length > 0) {
                Files.write(jar.toPath(), bytes);
            }
            jars.add(jar);
        }
        if (!jars.equals(classPath)) {
            files.setLocation(StandardLocation.CLASS_PATH, jars);
            classPath = jars;
        }
    }

    /** Runs a compilation on a thread of its own, since some code keeps the compiler busy for ever. */
    @SuppressWarnings("deprecation") // The successor of getId() is newer than Java 17.
    private static int outcomeOf(JavaCompiler.CompilationTask task, int seconds) throws InterruptedException {
        FutureTask<Boolean> result = new FutureTask<>(task);
        Thread thread = new Thread(null, result, "javac", STACK_BYTES);
        thread.setDaemon(true);
        thread.start();
        while (true) {
            try {
                return result.get(1, TimeUnit.SECONDS) ? BUILT : FAILED;
            } catch (ExecutionException crash) {
                return TOO_LARGE;
            } catch (TimeoutException stillBusy) {
                if (ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()) > seconds * 1_000_000_000L) {
                    return TOO_SLOW;
                }
            }
        }
    }

    /** Says whether it can take another request. */
    private boolean answer() throws IOException, InterruptedException {
        int seconds = in.readInt();
        List<String> options = new ArrayList<>(List.of("-proc:none"));
        for (int left = in.readInt(); left > 0; left--) {
            options.add(readText());
        }
        readClassPath();
        List<Source> sources = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            sources.add(new Source(readText(), readText()));
        }
        StringWriter messages = new StringWriter();
        Classes classes = new Classes(files);
        int outcome = outcomeOf(javac.getTask(messages, classes, null, options, null, sources), seconds);
        out.writeInt(outcome);
        write(messages.toString().getBytes(StandardCharsets.UTF_8));
        Map<String, ByteArrayOutputStream> made = outcome == BUILT ? classes.written : Map.of();
        out.writeInt(made.size());
        for (Map.Entry<String, ByteArrayOutputStream> entry : made.entrySet()) {
            write(entry.getKey().getBytes(StandardCharsets.UTF_8));
            write(entry.getValue().toByteArray());
        }
        out.flush();
        return outcome == BUILT || outcome == FAILED;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Compiler compiler = new Compiler();
        // A byte comes before each request and each reply, so that no message of the JVM is taken for either.
        do {
            compiler.out.write(0);
        } while (compiler.in.read() == 0 && compiler.answer());
    }
}
