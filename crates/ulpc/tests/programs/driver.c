// Reads floats from standard input, and writes what each of a module's loops makes of them.
#include <stdio.h>

#ifndef ELEMENT
#define ELEMENT float
#endif

typedef void Loop(const ELEMENT *in, ELEMENT *out, long count);
// Ends with a null.
extern Loop *const loops[];

// A loop's last vector may reach past the last value.
enum { MOST_VALUES = 1 << 16, SPARE = 128 };
static ELEMENT inputs[MOST_VALUES + SPARE], outputs[MOST_VALUES + SPARE];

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
