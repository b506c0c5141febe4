// Reads floats from standard input, and writes what each of a module's loops makes of them.
#include <stdio.h>

typedef void Loop(const float *in, float *out, long count);
// Ends with a null.
extern Loop *const loops[];

enum { MOST_VALUES = 1 << 16 };
// A loop may read one value past the last.
static float inputs[MOST_VALUES + 1], outputs[MOST_VALUES];

int main(void) {
  size_t count = fread(inputs, sizeof(float), MOST_VALUES, stdin);
  for (Loop *const *loop = loops; *loop != NULL; loop++) {
    (*loop)(inputs, outputs, (long)count);
    if (fwrite(outputs, sizeof(float), count, stdout) != count) {
      return 1;
    }
  }
  return 0;
}
