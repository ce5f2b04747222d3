package referee_runtime;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;

/** One way to call a member. It is found by reflection, so its package and its access do not matter. */
final class Operation {
    /** The values of `Form` in member.rs. */
    private static final int CONSTRUCTOR = 0, STATIC = 1, METHOD = 2, ON_CONSTANT = 3, FIELD = 4;

    /** Its last argument is the lines that are typed to it. */
    final boolean isTypedTo;
    /** The number of steps after which it has run out of memory, if it has. */
    long stepsToNoMemory = Long.MAX_VALUE;
    private final Program program;
    private final int form;
    private final String className;
    private final String name;
    private final String[] typeNames;

    /** What follows was found in this loader's classes. */
    private ClassLoader loader;
    private Class<?> owner;
    private Executable executable;
    private Field field;
    private Class<?>[] erasedTypes;
    private Type[] types;

    Operation(Program program, Value[] parts) {
        this.program = program;
        form = (int)parts[0].number;
        className = parts[1].text();
        name = parts[2].text();
        typeNames = new String[parts[3].items.length];
        for (int place = 0; place < typeNames.length; place++) {
            typeNames[place] = parts[3].items[place].text();
        }
        isTypedTo = parts[4].number != 0;
    }

    /** How well the parameters of an overload fit. It is negative if they do not. */
    private int fit(Executable candidate) {
        boolean isNamed = form == CONSTRUCTOR || candidate.getName().equals(name);
        if (!isNamed || candidate.getParameterCount() != typeNames.length) {
            return -1;
        }
        int fit = candidate.isSynthetic() ? 0 : 4 * typeNames.length + 1;
        Class<?>[] declared = candidate.getParameterTypes();
        for (int place = 0; place < declared.length; place++) {
            boolean isPrimitive = Character.isLowerCase(typeNames[place].charAt(0));
            fit += declared[place].getSimpleName().equals(typeNames[place]) ? 3 : 0;
            fit += declared[place].isPrimitive() == isPrimitive ? 1 : 0;
        }
        return fit;
    }

    private void consider(Executable[] candidates) {
        for (Executable candidate : candidates) {
            if (fit(candidate) > (executable == null ? -1 : fit(executable))) {
                executable = candidate;
            }
        }
    }

    private void find() throws ReflectiveOperationException {
        executable = null;
        field = null;
        types = null;
        owner = program.loader.loadClass(className);
        for (Class<?> type = owner; type != null && program.owns(type); type = type.getSuperclass()) {
            if (form == FIELD) {
                for (Field declared : type.getDeclaredFields()) {
                    field = field == null && declared.getName().equals(name) ? declared : field;
                }
            } else if (form != CONSTRUCTOR) {
                consider(type.getDeclaredMethods());
            } else if (type == owner) {
                consider(type.getDeclaredConstructors());
            }
        }
        if (executable == null && form != FIELD && form != CONSTRUCTOR) {
            consider(owner.getMethods());
        }
        if (executable == null && field == null) {
            throw new NoSuchMethodException(name);
        }
        (field == null ? executable : field).trySetAccessible();
        erasedTypes = field == null ? executable.getParameterTypes() : new Class<?>[ 0 ];
        loader = program.loader;
    }

    boolean hasReceiver() { return form == METHOD || form == FIELD; }

    /** The type that the code declares for an argument. Only that of a container needs its type arguments. */
    Type typeOf(int argument, Value value) throws ReflectiveOperationException {
        if (loader != program.loader) {
            find();
        }
        int place = form == ON_CONSTANT ? argument - 1 : argument;
        if (place < 0 || place >= erasedTypes.length) {
            return owner;
        }
        if (!value.isContainer()) {
            return erasedTypes[place];
        }
        types = types == null ? executable.getGenericParameterTypes() : types;
        return types[place];
    }

    Object call(Object receiver, Object[] arguments) throws ReflectiveOperationException {
        if (loader != program.loader) {
            find();
        }
        if (form == FIELD) {
            return field.get(receiver);
        }
        if (executable instanceof Constructor<?> constructor) {
            return constructor.newInstance(arguments);
        }
        Object[] passed = arguments;
        Object target = receiver;
        if (form == ON_CONSTANT) {
            target = arguments[0];
            passed = Arrays.copyOfRange(arguments, 1, arguments.length);
        } else if (form == STATIC && !Modifier.isStatic(executable.getModifiers())) {
            Constructor<?> constructor = owner.getDeclaredConstructor();
            constructor.setAccessible(true);
            target = constructor.newInstance();
        }
        Method method = (Method)executable;
        // Any hash will do that equal objects share, and of a comparison only the sign counts.
        if (passed.length > erasedTypes.length) {
            return target.equals(passed[0]) && method.invoke(target).equals(passed[0].hashCode());
        }
        Object result = method.invoke(target, passed);
        boolean compares = name.equals("compareTo") || name.equals("compare") && form != STATIC;
        return compares && result instanceof Integer order ? (Object)Integer.signum(order) : result;
    }
}
