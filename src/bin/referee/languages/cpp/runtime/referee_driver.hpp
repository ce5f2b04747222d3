// What a generated driver needs to pass arguments to a student's code and to report what came back.
#ifndef REFEREE_DRIVER_HPP
#define REFEREE_DRIVER_HPP

#include <new>
#include <string>
#include <type_traits>
#include <utility>

namespace referee {

// Reads the parts of one argument in turn.
struct Cursor {
    const unsigned* position;
    explicit Cursor(int index);
    long long integer();
    double real();
    const char* text();
};

// The call in progress.
void* self();
void* object(int index);
int classOf(int index);
[[noreturn]] void cannotPass();

// Its answer. The tags are described in protocol.rs.
void answerNumber(char tag, long long value);
void answerReal(double value);
void answerBool(bool value);
void answerText(const char* bytes, unsigned long size);
bool answerIfUnset(const void* bytes, unsigned long size);

// `new (Fresh{}) T` makes the object of the call in progress.
struct Fresh {};

// Generated: runs one probe.
void operate(unsigned probe);

// Each kind of value can be taken from a cursor and given as an answer, whatever type the student chose for it.
template <char tag, class Own> struct AsNumber {
    template <class T> static T take(Cursor& from) { return static_cast<T>(from.integer()); }
    template <class T> static void give(const T& value) { answerNumber(tag, static_cast<Own>(value)); }
};
using AsInt = AsNumber<'i', int>;
using AsLong = AsNumber<'i', long long>;
using AsUnsigned = AsNumber<'n', unsigned long long>;
using AsBool = AsNumber<'b', bool>;
using AsChar = AsNumber<'c', unsigned char>;

struct AsReal {
    template <class T> static T take(Cursor& from) { return static_cast<T>(from.real()); }
    template <class T> static void give(const T& value) { answerReal(static_cast<double>(value)); }
};

struct AsText {
    template <class T> static T take(Cursor& from) { return T(from.text()); }
    static void give(const std::string& value) { answerText(value.data(), value.size()); }
    template <class T> static void give(const T& value) { give(std::string(value)); }
};

// Enumerators go by name, so a student's may have other numbers.
template <int id, auto first, auto... others> struct AsEnum {
    static constexpr decltype(first) all[] = {first, others...};
    template <class T> static T take(Cursor& from) { return all[from.integer()]; }
    template <class T> static void give(const T& value) {
        unsigned index = 0;
        while (index <= sizeof...(others) && !(all[index] == value)) {
            ++index;
        }
        answerNumber('e', static_cast<long long>(id) << 32 | index);
    }
};

template <class Kind> struct AsList {
    template <class T> static T take(Cursor& from) {
        T list;
        for (long long left = from.integer(); left > 0; --left) {
            list.push_back(Kind::template take<typename T::value_type>(from));
        }
        return list;
    }
    template <class T> static void give(const T& list) {
        answerNumber('l', static_cast<long long>(list.size()));
        for (const typename T::value_type& item : list) {
            Kind::give(item);
        }
    }
};

// `(Answer<AsInt>(), expression)` answers with the value of the expression, and with nothing if that is void.
template <class Kind> struct Answer {};
template <class Kind, class T> void operator,(Answer<Kind> /*kind*/, const T& value) { Kind::give(value); }

template <class Kind, class T> void answerField(const T& field) {
    if (!std::is_scalar_v<T> || !answerIfUnset(&field, sizeof field)) {
        Kind::give(field);
    }
}

// Arguments take the type that the student declared, so that a call picks the overload that was meant.
template <class T> using Bare = std::remove_cv_t<std::remove_reference_t<T>>;
template <class T> using Passed = std::conditional_t<std::is_reference_v<T>, T, const T&>;

template <class Kind, class T> struct Argument {
    Cursor from;
    Bare<T> value;
    explicit Argument(int index);
    Passed<T> get();
};
template <class Kind, class T>
Argument<Kind, T>::Argument(int index) : from(index), value(Kind::template take<Bare<T>>(from)) {}
template <class Kind, class T> Passed<T> Argument<Kind, T>::get() { return static_cast<Passed<T>>(value); }

// The usual types are compiled once, in the runtime, and not for each student.
// NOLINTBEGIN(bugprone-macro-parentheses): `where` is keywords.
#define REFEREE_INSTANCES(where, Kind, T)                                                                              \
    where struct Argument<Kind, T>;                                                                                    \
    where struct Argument<Kind, const T&>;                                                                             \
    where void answerField<Kind, T>(const T&);                                                                         \
    where void operator, <Kind, T>(Answer<Kind>, const T&);
#define REFEREE_USUAL_INSTANCES(where)                                                                                 \
    REFEREE_INSTANCES(where, AsInt, int)                                                                               \
    REFEREE_INSTANCES(where, AsBool, bool)                                                                             \
    REFEREE_INSTANCES(where, AsReal, double)                                                                           \
    REFEREE_INSTANCES(where, AsText, std::string)
// NOLINTEND(bugprone-macro-parentheses)
REFEREE_USUAL_INSTANCES(extern template)

// Inlined into the driver, these are spared the optimiser.
template <class Base, class Derived> [[gnu::always_inline]] inline Base* upcast(void* object) {
    if constexpr (std::is_base_of_v<Base, Derived>) {
        // Only a C-style cast reaches a private base.
        return (Base*)static_cast<Derived*>(object);
    } else {
        return nullptr;
    }
}

// `Classes` are the graded classes in order, with void for one that does not exist.
template <class T, class... Classes> struct Object {
    using Class = std::remove_cv_t<std::remove_pointer_t<Bare<T>>>;
    Class* pointer = nullptr;
    [[gnu::always_inline]] explicit Object(int index) {
        int position = 0;
        ((pointer = position++ == classOf(index) ? upcast<Class, Classes>(object(index)) : pointer), ...);
        if (pointer == nullptr) {
            cannotPass();
        }
    }
    [[gnu::always_inline]] decltype(auto) get() {
        if constexpr (std::is_pointer_v<Bare<T>>) {
            return (pointer);
        } else {
            return static_cast<Passed<T>>(*pointer);
        }
    }
};

} // namespace referee

void* operator new(std::size_t size, referee::Fresh);

#endif
