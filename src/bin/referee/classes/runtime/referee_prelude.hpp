// Begins the precompiled header. g++ instantiates whatever that header uses again in every unit after it, so this
// leaves out the wide strings and the special functions, which no code that takes the fast build can name.
#ifndef REFEREE_PRELUDE_HPP
#define REFEREE_PRELUDE_HPP

#if __has_include(<bits/c++config.h>) && !defined(__clang__) && __cplusplus == 201703L
#include <bits/c++config.h>
#if _GLIBCXX_USE_CXX11_ABI && !defined(_GLIBCXX_DEBUG)
#undef _GLIBCXX_USE_WCHAR_T
#define _GLIBCXX_BITS_SPECFUN_H
#include <bits/stringfwd.h>

// Just what the library's own inline functions ask of one.
#define REFEREE_UNUSED_STRING(Char)                                                                                    \
    template <> class std::basic_string<Char> {                                                                        \
      public:                                                                                                          \
        basic_string(const Char*, size_t);                                                                             \
        const Char* data() const;                                                                                      \
        size_t length() const;                                                                                         \
    };
REFEREE_UNUSED_STRING(wchar_t)
REFEREE_UNUSED_STRING(char16_t)
REFEREE_UNUSED_STRING(char32_t)

// As in the course's build. The assertions turn this off, so the runtime holds the members that have one.
#include <string>
extern template class std::basic_string<char>;
#endif
#endif

#endif
