// Reads floats from standard input, and writes what each of a module's loops makes of them.
#include <stdio.h>

#ifndef ELEMENT
#define ELEMENT float
#endif

typedef void Loop(const ELEMENT *in, ELEMENT *out, long count);
// Ends with a null.
extern Loop *const loops[];

enum { MOST_VALUES = 1 << 16 };
// A loop may read one value past the last.
static ELEMENT inputs[MOST_VALUES + 1], outputs[MOST_VALUES];

int main(void) {
  size_t count = fread(inputs, sizeof(ELEMENT), MOST_VALUES, stdin);
  for (Loop *const *loop = loops; *loop != NULL; loop++) {
    (*loop)(inputs, outputs, (long)count);
    if (fwrite(outputs, sizeof(ELEMENT), count, stdout) != count) {
      return 1;
    }
  }
  return 0;
}
