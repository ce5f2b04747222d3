// Prints a transcript of the statements in scripts.inc, as `referee replay` does.
#include "Pawn.hpp"
#include "Rook.hpp"

#include <iostream>

// `Shown(), call` prints what the call returns, unless that is void.
struct Shown {};
void operator,(Shown /*tag*/, int value) { std::cout << "= " << value << '\n'; }
void operator,(Shown /*tag*/, bool value) { std::cout << (value ? "= true\n" : "= false\n"); }
void operator,(Shown /*tag*/, const std::string& value) { std::cout << "= \"" << value << "\"\n"; }

int main() {
#include "scripts.inc"
}
