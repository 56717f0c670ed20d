// Prints what a C header declares, in the form that shape.rs gives Rust's types.

#include <cstddef>
#include <iostream>
#include <string>
#include <type_traits>

template <class T> std::string shape() {
    if constexpr (std::is_pointer_v<T>) {
        return "*" + shape<std::remove_cv_t<std::remove_pointer_t<T>>>();
    } else if constexpr (std::is_same_v<T, unsigned long long>) {
        return "ull";
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        return "i" + std::to_string(8 * sizeof(T));
    } else if constexpr (std::is_floating_point_v<T>) {
        return "f" + std::to_string(8 * sizeof(T));
    } else {
        return "void";
    }
}

template <class T> struct Signature;

template <class Returned, class... Parameters> struct Signature<Returned(Parameters...)> {
    static std::string text() {
        std::string parameters;
        ((parameters += (parameters.empty() ? "" : ", ") + shape<Parameters>()), ...);
        return "(" + parameters + ") -> " + shape<Returned>();
    }
};

#define EXPANDED(name) #name
// A function goes by its symbol's name, so one that the header redirects to a later version shows.
#define PRINT_FUNCTION(name) std::cout << EXPANDED(name) << '=' << Signature<decltype(name)>::text() << '\n';
#define PRINT_CONSTANT(...) std::cout << #__VA_ARGS__ << '=' << static_cast<long long>(__VA_ARGS__) << '\n';
