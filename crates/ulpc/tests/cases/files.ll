; Every output form, and standard input and output.
; RUN: for form in ll bc s o so; do ulpc compile %s -o out.$form --target x86-64-v3; done
; RUN: llvm-as out.ll -o /dev/null; llvm-dis out.bc -o /dev/null; clang -c out.s -o /dev/null
; RUN: llvm-nm --dynamic out.so | grep 'T wave'
; RUN: ulpc compile out.bc -o again.o; ulpc compile %s -o arm.so --target aarch64
; RUN: llvm-readelf --file-header arm.so | grep AArch64
; RUN: ulpc compile - --from ll -o - --emit s --report < %s 2> report | grep '^wave:'
; RUN: grep '<stdin>:' report
; RUN: echo 'float sinf(float); float f(float x) { return sinf(x * K); }' |
; RUN:   ulpc compile - --from c -DK=2 -o /dev/null --emit o --report | grep '<stdin>:1:46'

; The same input gives the same bytes, however it was saved and whatever its name.
; RUN: ulpc compile %s -o first.o; ulpc compile %s -o second.o; cmp first.o second.o
; RUN: (printf '\xef\xbb\xbf'; sed 's/$/\r/' %s) > './-é b.LL'
; RUN: ulpc compile './-é b.LL' -o saved.O --target X86-64-V3 --max-error HIGH --report | FileCheck %s
; RUN: cmp out.o saved.O

; A requested target replaces the module's own.
; RUN: ulpc compile out.ll -o - --emit ll --target x86-64-v4 | grep '"target-cpu"="x86-64-v4"'

; RUN: ulpc list sin --type f32 --target x86-64 | FileCheck %s --check-prefix=LIST
; LIST-NOT: sin.f32.correct {{.*}}
; LIST: sin f32 sin.f32.correct.nofma every input 0.5 ULP exhaustive 0x

source_filename = "wave"

define float @wave(float %x) {
  ; CHECK: -é b.LL:[[@LINE+1]] wave sin
  %y = call float @llvm.sin.f32(float %x)
  ret float %y
}
