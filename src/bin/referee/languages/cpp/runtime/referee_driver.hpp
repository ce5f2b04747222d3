// What a generated driver needs to pass arguments to a student's code and to report what came back.
//
// Values say what kind they are, on the way in and on the way out. So each is converted by the type that the student
// declared, and the library's types are known by what they can do and not by their names, which spares their headers.
#ifndef REFEREE_DRIVER_HPP
#define REFEREE_DRIVER_HPP

#include <initializer_list>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

namespace referee {

// Reads the parts of one argument in turn. The tags are described in driver/values.rs.
struct Cursor {
    const char* position;
    explicit Cursor(int index);
    // Every kind of integer is `i` here, and every container `l`.
    char tag() const;
    bool takeNull();
    long long integer();
    double real();
    // The text is followed by a NUL, and lasts as long as the program.
    const char* text(unsigned long& size);
    unsigned long count();
    // One of the script's objects, and its type.
    void* object(int& type);
};

// The call in progress.
void* self();
void* object(int index);
void forgetObject(int index);
void forgetSelf();
// Takes a pointer to an opaque struct as the object that the call creates.
void adopt(void* object);
// Ends an opaque struct, and frees its memory if that was not the callee's own.
void dropSelf();
[[noreturn]] void cannotPass();
// Makes an argument the standard input.
void feed(int index);
// A descriptor of an empty file, and the answer with what has been written to it, which closes it.
int openFile();
void answerFile(int descriptor);
// A block that the caller holds is no leak. It is false only for one that is known not to be allocated.
bool hold(const volatile void* block);
bool isUnset(const void* bytes, unsigned long size);
// These stand for the C library's functions, whose names the student may have taken.
char* copyText(char* copy, const char* text, unsigned long size);
unsigned long lengthOf(const char* text);
unsigned long lengthOf(const char* text, unsigned long most);

// Its answer.
void answerTag(char tag);
void answerNumber(char tag, long long value);
void answerReal(double value);
void answerBool(bool value);
void answerText(const char* bytes, unsigned long size);
bool answerIfObject(const volatile void* address);
// Whether the pointer leads to something that is not being answered already. Each true is followed by `leave`.
bool enter(const volatile void* address);
void leave();
// Ends the call, because a node does not point back to the one that points to it.
void failOnBackLink();

// `new (Fresh{}) T` makes the object that the call in progress creates.
struct Fresh {};

} // namespace referee

void* operator new(std::size_t size, referee::Fresh);
void operator delete(void* block, referee::Fresh);

namespace referee {

// Generated: runs one probe.
void operate(unsigned probe);

// Generated for each of the assignment's enums, structs and classes.
template <class T> struct Codec { using Missing = void; };

template <class T> using Same = T;
template <class T> using Bare = std::remove_cv_t<std::remove_reference_t<T>>;

template <template <class> class Test, class T, class = void> inline constexpr bool can = false;
template <template <class> class Test, class T> inline constexpr bool can<Test, T, std::void_t<Test<T>>> = true;
template <class T> using NoCodec = typename Codec<T>::Missing;
template <class T> using LinksBack = decltype(&Codec<T>::linkBack);
template <class T> using Substring = decltype(std::declval<T&>().substr(0), std::declval<T&>().data());
template <class T> using Maybe = decltype(std::declval<T&>().has_value());
template <class T> using Owning = decltype(std::declval<T&>().reset(), std::declval<typename T::element_type*>());
template <class T> using Fixed = decltype(std::tuple_size<T>::value);
template <class T> using Range = decltype(std::declval<T&>().begin(), std::declval<typename T::value_type*>());
template <class T> using Mapping = typename T::mapped_type;
template <class T> using Adaptor = typename T::container_type;
template <class T> using Prepending = decltype(std::declval<T&>().before_begin());

template <class T> T take(Cursor& from);
template <class T> void give(const T& value);

template <class T, std::size_t... places> T takeFixed(Cursor& from, std::index_sequence<places...> /*places*/) {
    from.count();
    return T{take<Bare<std::tuple_element_t<places, T>>>(from)...};
}

template <class T, std::size_t... places> void giveFixed(const T& value, std::index_sequence<places...> /*places*/) {
    using std::get;
    answerNumber('l', sizeof...(places));
    (give(get<places>(value)), ...);
}

template <class T> void takeField(T& field, Cursor& from) { field = take<T>(from); }

// A text that is too long for the array is cut.
template <class Item, std::size_t room> void takeField(Item (&field)[room], Cursor& from) {
    if constexpr (std::is_same_v<Item, char>) {
        if (from.tag() == 's') {
            unsigned long size = 0;
            const char* text = from.text(size);
            size = size < room ? size : room - 1;
            copyText(field, text, size)[size] = '\0';
            return;
        }
    }
    if (from.count() != room) {
        cannotPass();
    }
    for (Item& item : field) {
        takeField(item, from);
    }
}

template <class Item> void giveItems(const Item* items, unsigned long size) {
    answerNumber('l', static_cast<long long>(size));
    for (unsigned long place = 0; place < size; ++place) {
        give(items[place]);
    }
}

// A block of exactly the right size, so that the sanitizer sees a step past its end.
template <class Item> Item* takeArray(Cursor& from, unsigned long& size, unsigned long room = 0) {
    if constexpr (std::is_same_v<Item, char>) {
        if (from.tag() == 's') {
            const char* text = from.text(size);
            // The room is left poisoned, so that a text which is never ended shows.
            char* copy = new char[++size + room];
            copy[size + room - 1] = '\0';
            hold(copy);
            return copyText(copy, text, size);
        }
    }
    size = from.count();
    auto* items = static_cast<Item*>(::operator new(size * sizeof(Item)));
    hold(items);
    for (unsigned long place = 0; place < size; ++place) {
        if constexpr (std::is_array_v<Item>) {
            ::new (items + place) Item{};
            takeField(items[place], from);
        } else {
            ::new (items + place) Item(take<Item>(from));
        }
    }
    return items;
}

template <class T> T takeRange(Cursor& from) {
    using Item = typename T::value_type;
    if constexpr (std::is_same_v<T, std::initializer_list<Item>>) {
        // It has no public constructor, and is a pointer and a length in every library.
        struct {
            const Item* items;
            unsigned long size;
        } parts{};
        parts.items = takeArray<Item>(from, parts.size);
        T list;
        __builtin_memcpy(static_cast<void*>(&list), &parts, sizeof list);
        return list;
    } else {
        T range;
        for (unsigned long left = from.count(); left > 0; --left) {
            if constexpr (can<Mapping, T>) {
                range.insert(take<std::pair<typename T::key_type, typename T::mapped_type>>(from));
            } else if constexpr (can<Adaptor, T>) {
                range.push(take<Item>(from));
            } else if constexpr (can<Prepending, T>) {
                range.push_front(take<Item>(from));
            } else {
                range.insert(range.end(), take<Item>(from));
            }
        }
        if constexpr (can<Prepending, T>) {
            range.reverse();
        }
        return range;
    }
}

// The callee may free a node, so it is allocated as the language does it.
template <class Item> Item* takePointee(Cursor& from) {
#ifdef REFEREE_C
    auto* item = ::new (__builtin_malloc(sizeof(Item))) Item(take<Item>(from));
#else
    auto* item = new Item(take<Item>(from));
#endif
    if constexpr (can<LinksBack, Item>) {
        Codec<Item>::linkBack(*item);
    }
    if (!std::is_class_v<Item>) {
        hold(item);
    }
    return item;
}

// Stands for any argument of a struct's constructor, whose fields are then set one by one.
template <class Made> struct Anything {
    template <class T, class = std::enable_if_t<!std::is_same_v<T, Made>>> operator T() const { return T{}; }
};

template <class T, class... Arguments> T blank(Arguments... arguments) {
    if constexpr (std::is_constructible_v<T, Arguments...> || sizeof...(Arguments) == 8) {
        return T(arguments...);
    } else {
        return blank<T>(arguments..., Anything<T>{});
    }
}

template <class T> T take(Cursor& from) {
    if constexpr (!can<NoCodec, T>) {
        return Codec<T>::take(from);
    } else if constexpr (std::is_floating_point_v<T>) {
        return static_cast<T>(from.real());
    } else if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(from.integer());
    } else if constexpr (std::is_pointer_v<T>) {
        using Item = std::remove_cv_t<std::remove_pointer_t<T>>;
        unsigned long size = 0;
        // Null stands for an empty list, whose head the callee can still be given.
        if (!std::is_pointer_v<Item> && from.takeNull()) {
            return nullptr;
        }
        if constexpr (std::is_same_v<Item, char>) {
            return takeArray<char>(from, size);
        } else if constexpr (std::is_void_v<Item>) {
            // An item of any type is a number here. It is not held, since it is lost with its node.
            return ::new (__builtin_malloc(sizeof(int))) int(take<int>(from));
        } else {
            return takePointee<Item>(from);
        }
    } else if constexpr (can<Substring, T>) {
        unsigned long size = 0;
        const char* text = from.text(size);
        return T(text, size);
    } else if constexpr (can<Maybe, T>) {
        return from.takeNull() ? T() : T(take<typename T::value_type>(from));
    } else if constexpr (can<Owning, T>) {
        return T(take<std::remove_cv_t<typename T::element_type>*>(from));
    } else if constexpr (can<Fixed, T>) {
        return takeFixed<T>(from, std::make_index_sequence<std::tuple_size<T>::value>());
    } else {
        return takeRange<T>(from);
    }
}

// A pointer back to what is being answered already, as in a doubly linked list, is answered as null.
template <class T> void givePointee(const T* pointer) {
    if (pointer == nullptr || !enter(pointer)) {
        answerTag('z');
        return;
    }
    give(*pointer);
    leave();
}

// A stack from its bottom, and a queue from its front.
template <class T> void giveAdaptor(const T& adaptor) {
    struct Opened : T {
        static const typename T::container_type& items(const T& whole) { return whole.*&Opened::c; }
    };
    give(Opened::items(adaptor));
}

template <class T> void give(const T& value) {
    if constexpr (!can<NoCodec, T>) {
        Codec<T>::give(value);
    } else if constexpr (std::is_same_v<T, bool>) {
        answerBool(value);
    } else if constexpr (std::is_same_v<T, char>) {
        answerNumber('c', static_cast<unsigned char>(value));
    } else if constexpr (std::is_integral_v<T>) {
        answerNumber(std::is_signed_v<T> ? 'i' : 'n', static_cast<long long>(value));
    } else if constexpr (std::is_floating_point_v<T>) {
        answerReal(static_cast<double>(value));
    } else if constexpr (std::is_convertible_v<T, const char*> && !std::is_class_v<T>) {
        const char* text = value;
        hold(text);
        text == nullptr ? answerTag('z') : answerText(text, lengthOf(text));
    } else if constexpr (std::is_pointer_v<T> && std::is_object_v<std::remove_pointer_t<T>>) {
        givePointee(value);
    } else if constexpr (std::is_pointer_v<T> && std::is_void_v<std::remove_pointer_t<T>>) {
        givePointee(static_cast<const int*>(value));
    } else if constexpr (std::is_array_v<T>) {
        giveItems(value, std::extent_v<T>);
    } else if constexpr (can<Substring, T>) {
        answerText(value.data(), value.size());
    } else if constexpr (can<Maybe, T>) {
        value.has_value() ? give(*value) : answerTag('z');
    } else if constexpr (can<Owning, T>) {
        givePointee(value.get());
    } else if constexpr (can<Adaptor, T>) {
        giveAdaptor(value);
    } else if constexpr (can<Range, T>) {
        long long count = 0;
        for (auto item = value.begin(); item != value.end(); ++item) {
            ++count;
        }
        answerNumber('l', count);
        for (const typename T::value_type& item : value) {
            give(item);
        }
    } else if constexpr (can<Fixed, T>) {
        giveFixed(value, std::make_index_sequence<std::tuple_size<T>::value>());
    } else {
        answerTag('?');
    }
}

// The usual types are compiled once, in the runtime, and not for each student.
// NOLINTBEGIN(bugprone-macro-parentheses): `where` is keywords.
#define REFEREE_INSTANCES(where, T)                                                                                    \
    where T take<T>(Cursor&);                                                                                          \
    where void give<T>(const T&);
#define REFEREE_USUAL_INSTANCES(where)                                                                                 \
    REFEREE_INSTANCES(where, int)                                                                                      \
    REFEREE_INSTANCES(where, bool)                                                                                     \
    REFEREE_INSTANCES(where, double)                                                                                   \
    REFEREE_INSTANCES(where, std::string)
// NOLINTEND(bugprone-macro-parentheses)
REFEREE_USUAL_INSTANCES(extern template)

// Enumerators go by name, so a student's may have other numbers.
template <auto first, auto... others> struct EnumCodec {
    static constexpr decltype(first) all[] = {first, others...};
    static decltype(first) take(Cursor& from) { return all[from.integer()]; }
    static void give(decltype(first) value) {
        unsigned index = 0;
        while (index <= sizeof...(others) && !(all[index] == value)) {
            ++index;
        }
        answerNumber('e', index);
    }
};

// `(Answer(), expression)` answers with the value of the expression, and with nothing if that is void.
struct Answer {};
template <class T> void operator,(Answer /*answer*/, const T& value) {
    // A number is read here, where the sanitizer sees a reference that dangles.
    give(static_cast<std::conditional_t<std::is_arithmetic_v<T>, T, const T&>>(value));
}

// The same for an object, which may be one of the script's own. A copy is not what the assignment asks for.
struct ObjectAnswer {};
template <class T> void operator,(ObjectAnswer /*answer*/, T&& value) {
    if constexpr (std::is_pointer_v<Bare<T>>) {
        answerIfObject(value) ? void() : give(value);
    } else if constexpr (can<Owning, Bare<T>>) {
        give(value);
    } else if constexpr (std::is_lvalue_reference_v<T>) {
        answerIfObject(&value) ? void() : give(value);
    }
}

// A field that was never set has no answer.
template <class T> void answerField(const T& field) {
    if (!std::is_scalar_v<T> || !isUnset(&field, sizeof field)) {
        give(field);
    }
}

// Arguments take the type that the student declared, so that a call picks the overload that was meant.
template <class T> using Passed = std::conditional_t<std::is_lvalue_reference_v<T>, T, std::decay_t<T>&&>;

template <class T> T takeArgument(int index) {
    Cursor from(index);
    return take<T>(from);
}

template <class T> struct Argument {
    std::decay_t<T> value;
    explicit Argument(int index) : value(takeArgument<std::decay_t<T>>(index)) {}
    Passed<T> get() { return static_cast<Passed<T>>(value); }
    void report(int index) {
        answerNumber('a', index);
        // The callee may have freed what it was given. Through a reference it must also say so.
        if constexpr (std::is_pointer_v<T>) {
            if (!hold(value)) {
                value = nullptr;
            }
        }
        give(value);
    }
};

// A result that is no reference to a variable takes no value, and the calls that follow show it.
template <class T> void assign(T&& target, int index) {
    if constexpr (std::is_pointer_v<T>) {
        assign(*target, index);
    } else if constexpr (!std::is_const_v<std::remove_reference_t<T>>) {
        target = takeArgument<Bare<T>>(index);
    }
}

// A struct of which only the student's functions know more than its address.
template <class T> struct Opaque {
    using Struct = std::remove_cv_t<std::remove_pointer_t<Bare<T>>>;
    Struct* pointer;
    explicit Opaque(void* address) : pointer(static_cast<Struct*>(address)) {}
    explicit Opaque(int index) : Opaque(object(index)) {}
    explicit Opaque(Fresh fresh) : pointer(::new (fresh) Struct) {}
    decltype(auto) get() {
        if constexpr (std::is_pointer_v<Bare<T>>) {
            return pointer;
        } else {
            return *pointer;
        }
    }
};

// The true length of an array, unless the script gives another.
inline long long lengthOr(int index, unsigned long size) {
    Cursor from(index);
    return from.takeNull() ? static_cast<long long>(size) : from.integer();
}

// A pointer with a length. A text may be given `room` beyond its end.
template <class T, unsigned long room = 0> struct Array {
    using Item = std::remove_cv_t<std::remove_pointer_t<std::decay_t<T>>>;
    unsigned long size = 0;
    Item* items;
    bool hasTexts;
    explicit Array(int index) {
        Cursor from(index);
        Cursor first = from;
        hasTexts = first.tag() == 'l' && first.count() > 0 && first.tag() == 's';
        items = takeArray<Item>(from, size, room);
    }
    Item*& get() { return items; }
    void report(int index) {
        answerNumber('a', index);
        if constexpr (std::is_same_v<Item, char>) {
            answerText(items, lengthOf(items, size + room));
        } else if constexpr (std::is_array_v<Item>) {
            answerNumber('l', static_cast<long long>(size));
            for (unsigned long place = 0; place < size; ++place) {
                hasTexts ? give(items[place]) : giveItems(items[place], std::extent_v<Item>);
            }
        } else {
            giveItems(items, size);
        }
    }
};

// The bytes behind a `void*`.
template <class T> struct Block {
    unsigned long whole = 0;
    unsigned char* bytes;
    // Two arguments that overlap in it have this size, and begin at these offsets.
    unsigned long size, first = 0, second = 0;
    explicit Block(int index) {
        Cursor from(index);
        bytes = takeArray<unsigned char>(from, whole);
        size = whole;
    }
    void overlap(int index) {
        const long long shift = Cursor(index).integer();
        const auto distance = static_cast<unsigned long>(shift < 0 ? -shift : shift);
        size -= (shift < 0 ? second : first) = distance < whole ? distance : whole;
    }
    std::decay_t<T> get(unsigned long offset) {
        return static_cast<std::decay_t<T>>(static_cast<void*>(bytes + offset));
    }
    std::decay_t<T> get() { return get(first); }
    void report(int index) {
        answerNumber('a', index);
        giveItems(bytes, whole);
    }
};

inline void answerAllocation(const void* block, long long size) {
    hold(block);
    block == nullptr ? answerTag('z') : giveItems(static_cast<const unsigned char*>(block), size);
}

inline void answerTexts(const char* const* texts) {
    hold(texts);
    unsigned long count = 0;
    while (texts != nullptr && texts[count] != nullptr) {
        ++count;
    }
    texts == nullptr ? answerTag('z') : giveItems(texts, count);
}

struct Descriptor {
    int number = openFile();
    explicit Descriptor(int /*index*/) {}
    int get() const { return number; }
    void report(int index) const {
        answerNumber('a', index);
        answerFile(number);
    }
};

struct BlockSpan {
    int index;
    const unsigned char* bytes;
    unsigned long size;
};

// Answers with the argument that an address is in, and how far in. The list is empty if it is in none.
inline void answerAddress(const void* address, std::initializer_list<BlockSpan> blocks) {
    if (address == nullptr) {
        answerTag('z');
        return;
    }
    for (const BlockSpan& block : blocks) {
        const auto offset = reinterpret_cast<unsigned long>(address) - reinterpret_cast<unsigned long>(block.bytes);
        if (offset <= block.size) {
            const unsigned long parts[] = {static_cast<unsigned long>(block.index), offset};
            giveItems(parts, 2);
            return;
        }
    }
    answerNumber('l', 0);
}

// An array whose width is another parameter. Its rows lie one after another in a block of exactly their size.
template <class T> struct Grid {
    using Cell = std::remove_cv_t<std::remove_all_extents_t<std::remove_pointer_t<std::decay_t<T>>>>;
    unsigned long size;
    unsigned long width;
    Cell* cells;
    explicit Grid(int index) {
        Cursor from(index);
        size = from.count();
        width = size == 0 ? 0 : Cursor(from).count();
        cells = static_cast<Cell*>(::operator new(size* width * sizeof(Cell)));
        hold(cells);
        for (unsigned long row = 0; row < size; ++row) {
            if (from.count() != width) {
                cannotPass();
            }
            for (unsigned long column = 0; column < width; ++column) {
                ::new (cells + row * width + column) Cell(take<Cell>(from));
            }
        }
    }
    std::decay_t<T> get() { return reinterpret_cast<std::decay_t<T>>(cells); }
    void report(int index) {
        answerNumber('a', index);
        answerNumber('l', static_cast<long long>(size));
        for (unsigned long row = 0; row < size; ++row) {
            giveItems(cells + row * width, width);
        }
    }
};

// `Stream` is a string stream, which the driver includes only where it is needed.
template <class Stream> struct StreamArgument {
    Stream stream;
    explicit StreamArgument(int index) {
        if (Cursor(index).tag() == 's') {
            stream.str(takeArgument<std::string>(index));
        }
    }
    Stream& get() { return stream; }
    void report(int index) {
        answerNumber('a', index);
        give(stream.str());
    }
    void reportFailure(int index) {
        answerNumber('a', index);
        answerBool(stream.fail());
    }
};

// Inlined into the driver, these are spared the optimiser.
template <class Base, class Derived> [[gnu::always_inline]] inline Base* upcast(void* object) {
    if constexpr (std::is_base_of_v<Base, Derived>) {
        // Only a C-style cast reaches a private base.
        return (Base*)static_cast<Derived*>(object);
    } else {
        return nullptr;
    }
}

template <class T, class = void> struct Pointee { using Type = std::remove_pointer_t<T>; };
template <class T> struct Pointee<T, std::void_t<Owning<T>>> { using Type = typename T::element_type; };

// `Types` are the script's types of object in order, with void for one that does not exist.
template <class Class, class... Types> [[gnu::always_inline]] inline Class* takeObject(Cursor& from) {
    if (from.takeNull()) {
        return nullptr;
    }
    int type = 0;
    void* address = from.object(type);
    Class* pointer = nullptr;
    int place = 0;
    ((pointer = place++ == type ? upcast<Class, Types>(address) : pointer), ...);
    if (pointer == nullptr) {
        cannotPass();
    }
    return pointer;
}

template <class T, class... Types> struct Object {
    using Class = std::remove_cv_t<typename Pointee<Bare<T>>::Type>;
    Class* pointer;
    [[gnu::always_inline]] explicit Object(int index) {
        Cursor from(index);
        pointer = takeObject<Class, Types...>(from);
    }
    [[gnu::always_inline]] decltype(auto) get() {
        if constexpr (std::is_pointer_v<Bare<T>>) {
            return (pointer);
        } else if constexpr (can<Owning, Bare<T>>) {
            return Bare<T>(pointer);
        } else {
            if (pointer == nullptr) {
                cannotPass();
            }
            return static_cast<std::conditional_t<std::is_reference_v<T>, T, const T&>>(*pointer);
        }
    }
};

// A list of copies of the script's objects, or of pointers to them.
template <class T, class... Types> struct ObjectList {
    using Item = typename Bare<T>::value_type;
    using Class = std::remove_cv_t<std::remove_pointer_t<Item>>;
    Bare<T> items;
    explicit ObjectList(int index) {
        Cursor from(index);
        for (unsigned long left = from.count(); left > 0; --left) {
            if constexpr (std::is_pointer_v<Item>) {
                items.push_back(takeObject<Class, Types...>(from));
            } else {
                items.push_back(*takeObject<Class, Types...>(from));
            }
        }
    }
    Passed<T> get() { return static_cast<Passed<T>>(items); }
};

} // namespace referee

#endif
