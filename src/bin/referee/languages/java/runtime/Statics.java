package referee_runtime;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Gives each script the static fields as the classes' initialisers left them. Loading the classes again would cost more
 * than all of a script's calls, so it is done only when one of those fields has changed, or cannot be watched.
 */
final class Statics {
    private static final int MOST_WATCHED = 5000;
    /** How the names of the library's classes begin whose objects never change. */
    private static final String[] UNCHANGING = {"java.math.",
                                                "java.time.",
                                                "java.util.regex.Pattern",
                                                "java.util.Locale",
                                                "java.lang.Class",
                                                "java.util.Comparator",
                                                "java.util.Collections$ReverseComparator"};

    private final Program program;
    private final Console console;
    /** The classes that are known to have static fields which can change. */
    private final Set<String> stateful = new TreeSet<>();
    private final List<Field> fields = new ArrayList<>();
    /** How many of the loaded classes have been looked at. */
    private int examined;
    /** An initialiser prints or fails, so it must run within the call that needs it. */
    private boolean isLazy;
    /** All that the fields led to after the last load. There is none if some of it cannot be watched. */
    private List<Object> initial;

    Statics(Program program, Console console) {
        this.program = program;
        this.console = console;
    }

    private static List<Field> variablesOf(Class<?> type) {
        List<Field> found = new ArrayList<>();
        for (Field field : type.getDeclaredFields()) {
            int modifiers = field.getModifiers();
            boolean isPlain = field.getType().isPrimitive() || field.getType() == String.class;
            if (Modifier.isStatic(modifiers) && !field.isSynthetic() && !(isPlain && Modifier.isFinal(modifiers))) {
                field.setAccessible(true);
                found.add(field);
            }
        }
        return found;
    }

    private static boolean isPlain(Object value) {
        return value == null || value instanceof String || value instanceof Integer || value instanceof Long ||
            value instanceof Double || value instanceof Boolean || value instanceof Character ||
            value instanceof Float || value instanceof Short || value instanceof Byte;
    }

    /** Adds what an object holds. Says whether that can be told. */
    private boolean addParts(Object value, List<Object> parts) throws IllegalAccessException {
        Class<?> type = value.getClass();
        if (type.isArray()) {
            for (int place = 0; place < Math.min(Array.getLength(value), MOST_WATCHED); place++) {
                parts.add(Array.get(value, place));
            }
            return true;
        }
        for (; program.owns(type); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
                    parts.add(field.get(value));
                }
            }
        }
        if (type != value.getClass()) {
            return type == Object.class || type == Enum.class || type == Record.class;
        } else if (value instanceof Collection<?> items) {
            parts.add(items.size());
            parts.addAll(items);
            return true;
        } else if (value instanceof Map<?, ?> map) {
            parts.add(map.size());
            parts.addAll(map.keySet());
            parts.addAll(map.values());
            return true;
        }
        boolean neverChanges = value instanceof Enum || type == Object.class;
        for (String start : UNCHANGING) {
            neverChanges |= type.getName().startsWith(start);
        }
        return neverChanges;
    }

    private List<Object> snapshot() throws IllegalAccessException {
        List<Object> parts = new ArrayList<>();
        for (Field field : fields) {
            parts.add(field.get(null));
        }
        Map<Object, Object> seen = new IdentityHashMap<>();
        for (int place = 0; place < parts.size(); place++) {
            Object part = parts.get(place);
            boolean isNew = !isPlain(part) && seen.put(part, part) == null;
            if (isNew && !addParts(part, parts) || parts.size() > MOST_WATCHED) {
                return null;
            }
        }
        return parts;
    }

    /** Notes the classes with such fields that have been loaded since the last look. Says whether any is new. */
    private boolean findStateful() {
        boolean isAnyNew = false;
        List<Class<?>> loaded = program.loader.loaded;
        for (; examined < loaded.size(); examined++) {
            if (!variablesOf(loaded.get(examined)).isEmpty()) {
                isAnyNew |= stateful.add(loaded.get(examined).getName());
            }
        }
        return isAnyNew;
    }

    private boolean isAsLoaded() throws IllegalAccessException {
        if (program.loader == null || findStateful() || initial == null) {
            return false;
        }
        List<Object> now = fields.isEmpty() ? initial : snapshot();
        boolean isSame = now != null && now.size() == initial.size();
        for (int place = 0; isSame && place < now.size(); place++) {
            Object before = initial.get(place);
            isSame = before == now.get(place) || before != null && isPlain(before) && before.equals(now.get(place));
        }
        return isSame;
    }

    private void load() throws IOException {
        program.startAfresh();
        fields.clear();
        examined = 0;
        initial = null;
    }

    private void initialise() throws ReflectiveOperationException {
        // What the solution's initialisers do must not count among the steps of its first call.
        if (program.isSolution && stateful.isEmpty()) {
            for (String name : program.classes.keySet()) {
                program.loader.loadClass(name);
            }
            findStateful();
        }
        for (String name : stateful) {
            fields.addAll(variablesOf(Class.forName(name, true, program.loader)));
        }
        initial = snapshot();
    }

    /** Lets go of all that the classes hold. */
    void forget() throws IOException { load(); }

    void reset() throws IOException {
        try {
            if (isAsLoaded()) {
                return;
            }
            load();
            if (!isLazy) {
                initialise();
            }
            if (!console.hasPrinted()) {
                return;
            }
        } catch (ReflectiveOperationException | RuntimeException | Error failure) {
            // The call that needs the class meets this again, and is charged for it.
        }
        isLazy = true;
        load();
    }
}
