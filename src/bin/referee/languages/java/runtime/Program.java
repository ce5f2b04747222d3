package referee_runtime;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The compiled classes, and the calls that may be made on them. run/session.rs writes the setup. */
final class Program {
    final Value setup;
    final Operation[] operations;
    final boolean isSolution;
    /** For a generated call, and for one of the instructor's examples. */
    final long[] mostSteps;
    final Map<String, byte[]> classes = new HashMap<>();
    /** By the names of their classes. */
    private final Map<String, Shown> shown = new HashMap<>();
    /** The class and the method that work out each argument which is no literal, by its type and its text. */
    private final Map<String, Value> expressions = new HashMap<>();
    private final URL[] jars;
    Loader loader;

    /** The assignment's name for a class, and the calls that show what one of its objects holds. */
    record Shown(String name, Operation[] looks) {}

    /** Each one gives the classes a fresh start. */
    final class Loader extends URLClassLoader {
        /** The program's own classes, as far as they have been needed. */
        final List<Class<?>> loaded = new ArrayList<>();

        Loader() {
            super(jars, Program.class.getClassLoader());
            setDefaultAssertionStatus(isSolution);
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolves) throws ClassNotFoundException {
            byte[] bytes = classes.get(name);
            if (bytes == null) {
                return super.loadClass(name, resolves);
            }
            Class<?> found = findLoadedClass(name);
            if (found == null) {
                found = defineClass(name, bytes, 0, bytes.length);
                loaded.add(found);
            }
            return found;
        }
    }

    Program(Value setup) throws IOException {
        this.setup = setup;
        Value[] parts = setup.items;
        for (Value pair : parts[0].items) {
            classes.put(pair.items[0].text(), pair.items[1].bytes());
        }
        jars = new URL[parts[1].items.length];
        for (int place = 0; place < jars.length; place++) {
            jars[place] = new File(parts[1].items[place].text()).toURI().toURL();
        }
        operations = operations(parts[2]);
        for (Value entry : parts[3].items) {
            shown.put(entry.items[0].text(), new Shown(entry.items[1].text(), operations(entry.items[2])));
        }
        for (Value entry : parts[4].items) {
            expressions.put(key(entry.items[0]), entry);
        }
        isSolution = parts[5].number != 0;
        mostSteps = new long[] {parts[6].number, parts[7].number};
    }

    private Operation[] operations(Value list) {
        Operation[] all = new Operation[list.items.length];
        for (int place = 0; place < all.length; place++) {
            all[place] = new Operation(this, list.items[place].items);
        }
        return all;
    }

    private static String key(Value code) { return code.items[1].text() + " " + code.items[0].text(); }

    void startAfresh() throws IOException {
        if (loader != null) {
            loader.close();
        }
        loader = new Loader();
    }

    boolean owns(Class<?> type) { return type.getClassLoader() == loader; }

    /** For the nearest of a class and its bases that the assignment names. There is none if it names none. */
    Shown shown(Class<?> type) {
        if (type == null || !owns(type)) {
            return null;
        }
        Shown found = shown.get(type.getName());
        found = found == null ? shown(type.getSuperclass()) : found;
        for (Class<?> base : type.getInterfaces()) {
            found = found == null ? shown(base) : found;
        }
        return found;
    }

    /** The class that the assignment knows by this name. */
    Class<?> classNamed(String name) throws ClassNotFoundException {
        for (Map.Entry<String, Shown> entry : shown.entrySet()) {
            if (entry.getValue().name().equals(name)) {
                return loader.loadClass(entry.getKey());
            }
        }
        throw new ClassNotFoundException(name);
    }

    Object evaluate(Value code) throws ReflectiveOperationException {
        Value entry = expressions.get(key(code));
        if (entry == null) {
            throw Hooks.lost();
        }
        Method method = loader.loadClass(entry.items[1].text()).getDeclaredMethod(entry.items[2].text());
        method.setAccessible(true);
        return method.invoke(null);
    }
}
