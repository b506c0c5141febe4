// RUN: ulpc compile %s -o checked.o --domain log=0.5:2 --check-domains; clang checked.o -o checked
// RUN: ./checked 0.5; ./checked 2
// RUN: for outside in 0.49999997 2.0000002 nan; do not --crash ./checked $outside; done
// Without the check the value is unspecified, but nothing crashes.
// RUN: ulpc compile %s -o bare.o --domain log=0.5:2 --max-error 4; clang bare.o -o bare
// RUN: for outside in -1 0 inf nan; do ./bare $outside; done
#include <math.h>
#include <stdlib.h>

volatile float result;

int main(int count, char **arguments) {
  result = logf(strtof(arguments[count - 1], NULL));
  return 0;
}
