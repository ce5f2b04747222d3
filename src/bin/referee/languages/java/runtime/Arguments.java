package referee_runtime;

import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Scanner;
import java.util.TreeMap;
import java.util.TreeSet;

/** Turns the grader's values into objects of the types that the code declares. */
final class Arguments {
    private final Program program;
    /** The objects of the script, by their slots. */
    private final List<Object> objects;

    Arguments(Program program, List<Object> objects) {
        this.program = program;
        this.objects = objects;
    }

    private static Class<?> erased(Type type) {
        if (type instanceof Class<?> plain) {
            return plain;
        } else if (type instanceof ParameterizedType generic) {
            return erased(generic.getRawType());
        } else if (type instanceof GenericArrayType array) {
            return erased(array.getGenericComponentType()).arrayType();
        }
        return erased(type instanceof TypeVariable<?> variable ? variable.getBounds()[0] : bound(type));
    }

    private static Type bound(Type type) {
        return type instanceof WildcardType wildcard ? wildcard.getUpperBounds()[0] : type;
    }

    private static Type typeArgument(Type type, int place) {
        if (bound(type) instanceof ParameterizedType generic && place < generic.getActualTypeArguments().length) {
            return generic.getActualTypeArguments()[place];
        }
        return Object.class;
    }

    /** The text that is read as some lines. */
    static String lines(Value value) {
        StringBuilder text = new StringBuilder();
        for (Value line : value.items) {
            Object shown = line.tag == 'r' ? (Object)Double.longBitsToDouble(line.number) : (Object)line.number;
            text.append(line.tag == 's' ? line.text() : shown).append('\n');
        }
        return text.toString();
    }

    /** A number that its type cannot hold is put to nobody. */
    private long within(long number, long narrowed) {
        if (number != narrowed && program.isSolution) {
            throw Hooks.stop("assertion");
        }
        return narrowed;
    }

    private Object whole(long number, Class<?> type) {
        if (type == long.class || type == Long.class) {
            return number;
        } else if (type == double.class || type == Double.class || type == float.class || type == Float.class) {
            return real(number, type);
        } else if (type == short.class || type == Short.class) {
            return (short)within(number, (short)number);
        } else if (type == byte.class || type == Byte.class) {
            return (byte)within(number, (byte)number);
        } else if (type == int.class || type == Integer.class) {
            return (int)within(number, (int)number);
        } else if (type == BigInteger.class) {
            return BigInteger.valueOf(number);
        }
        return number == (int)number ? (Object)(int)number : (Object)number;
    }

    private Object real(double number, Class<?> type) {
        if (type == float.class || type == Float.class) {
            return (float)number;
        }
        return type == int.class || type == long.class ? whole((long)number, type) : (Object)number;
    }

    private Object text(String text, Class<?> type) {
        if (type == char.class || type == Character.class) {
            return text.charAt(0);
        }
        return type == StringBuilder.class ? new StringBuilder(text) : text;
    }

    @SuppressWarnings("unchecked") // A collection takes any object once its type arguments are erased.
    private static <C> C empty(Class<?> type, C usual, C other) throws ReflectiveOperationException {
        if (type.isInstance(usual)) {
            return usual;
        }
        return type.isInstance(other) ? other : (C)type.getConstructor().newInstance();
    }

    private Object collection(Value value, Type type) throws ReflectiveOperationException {
        Class<?> erased = erased(type);
        if (erased.isArray()) {
            Type item = type instanceof GenericArrayType it ? it.getGenericComponentType() : erased.getComponentType();
            Object array = Array.newInstance(erased.getComponentType(), value.items.length);
            for (int place = 0; place < value.items.length; place++) {
                Array.set(array, place, make(value.items[place], item));
            }
            return array;
        }
        if (erased.getName().equals("java.util.Scanner")) {
            return new Scanner(lines(value));
        }
        Collection<Object> items = value.tag == '<' ? empty(erased, new HashSet<>(), new TreeSet<>())
                                                    : empty(erased, new ArrayList<>(), new LinkedList<>());
        for (Value item : value.items) {
            items.add(make(item, typeArgument(type, 0)));
        }
        return items;
    }

    private Object map(Value value, Type type) throws ReflectiveOperationException {
        Map<Object, Object> map = empty(erased(type), new HashMap<>(), new TreeMap<>());
        for (Value pair : value.items) {
            map.put(make(pair.items[0], typeArgument(type, 0)), make(pair.items[1], typeArgument(type, 1)));
        }
        return map;
    }

    /** Code with no type is a constant of an enum of the assignment's. */
    private Object code(Value value, Class<?> type) throws ReflectiveOperationException {
        if (value.items.length > 1) {
            return program.evaluate(value);
        }
        String[] names = value.items[0].text().split("\\.");
        for (Object constant : (type.isEnum() ? type : program.classNamed(names[0])).getEnumConstants()) {
            if (((Enum<?>)constant).name().equals(names[1])) {
                return constant;
            }
        }
        throw new NoSuchFieldException(names[0] + "." + names[1]);
    }

    Object make(Value value, Type type) throws ReflectiveOperationException {
        return switch (value.tag) {
            case 'i' -> whole(value.number, erased(type));
            case 'n' -> new BigInteger(Long.toUnsignedString(value.number));
            case 'I' -> new BigInteger(value.text());
            case 'r' -> real(Double.longBitsToDouble(value.number), erased(type));
            case 'b' -> value.number != 0;
            case 'c' -> (char)(value.number & 0xFF);
            case 's' -> text(value.text(), erased(type));
            case 'o' -> objects.get((int)value.number);
            case 'l', '<' -> collection(value, type);
            case '{' -> map(value, type);
            case '(' -> Optional.ofNullable(value.number == 0 ? null : make(value.items[0], typeArgument(type, 0)));
            case 'C' -> code(value, erased(type));
            default -> null;
        };
    }
}
