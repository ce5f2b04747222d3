// What a generated driver needs to pass arguments to a student's code and to report what came back.
#ifndef REFEREE_DRIVER_HPP
#define REFEREE_DRIVER_HPP

#include <new>
#include <string>
#include <type_traits>
#include <utility>

namespace referee {

// The call in progress.
void* self();
void* allocate(unsigned long size);
long long number(int index);
const char* text(int index);
void* object(int index);
int classOf(int index);
[[noreturn]] void cannotPass();

// Its answer.
void answerInt(int value);
void answerBool(bool value);
void answerText(const char* bytes, unsigned long size);
bool answerIfUnset(const void* bytes, unsigned long size);

using Operation = void (*)();
extern const Operation operations[];

// `(AsInt(), expression)` answers with the value of the expression, and with nothing if that is void.
struct AsInt {};
struct AsBool {};
struct AsText {};

template <class T> void operator,(AsInt /*kind*/, const T& value) { answerInt(static_cast<int>(value)); }
template <class T> void operator,(AsBool /*kind*/, const T& value) { answerBool(static_cast<bool>(value)); }
inline void operator,(AsText /*kind*/, const std::string& value) { answerText(value.data(), value.size()); }
template <class T> void operator,(AsText kind, const T& value) { operator,(kind, std::string(value)); }

template <class Kind, class T> void answerField(const T& field) {
    if (!std::is_scalar_v<T> || !answerIfUnset(&field, sizeof field)) {
        (Kind(), field);
    }
}

// Arguments take the type that the student declared, so that a call picks the overload that was meant.
template <class T> using Bare = std::remove_cv_t<std::remove_reference_t<T>>;
template <class T> using Passed = std::conditional_t<std::is_reference_v<T>, T, const T&>;

template <class T> struct Number {
    Bare<T> value;
    explicit Number(int index) : value(static_cast<Bare<T>>(number(index))) {}
    Passed<T> get() { return static_cast<Passed<T>>(value); }
};

template <class T> struct Text {
    Bare<T> value;
    explicit Text(int index) : value(text(index)) {}
    Passed<T> get() { return static_cast<Passed<T>>(value); }
};

template <class Base, class Derived> Base* upcast(void* object) {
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
    explicit Object(int index) {
        int position = 0;
        ((pointer = position++ == classOf(index) ? upcast<Class, Classes>(object(index)) : pointer), ...);
        if (pointer == nullptr) {
            cannotPass();
        }
    }
    decltype(auto) get() {
        if constexpr (std::is_pointer_v<Bare<T>>) {
            return (pointer);
        } else {
            return static_cast<Passed<T>>(*pointer);
        }
    }
};

} // namespace referee

#endif
