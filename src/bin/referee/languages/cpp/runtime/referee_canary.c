// Leaks, and writes past a block. A memory checker is trusted only once it has reported both.
#include <stdlib.h>

int main(int count, char** arguments) {
    (void)arguments;
    for (int round = 0; round < 20; round++) {
        char* volatile lost = malloc(24);
        (void)lost;
    }
    char* volatile small = malloc(8);
    small[7 + count] = 1;
    free(small);
    return 0;
}
