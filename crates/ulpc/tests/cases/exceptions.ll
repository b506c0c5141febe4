; RUN: ulpc compile %s -o out.ll --report --max-error 4 2> warnings | FileCheck %s
; RUN: FileCheck %s --check-prefix=WARN < warnings
; RUN: FileCheck %s --check-prefix=IR < out.ll
; RUN: ulpc compile %s -o out.o --exceptions strict --report | not grep exhaustive
; RUN: sed 's/@logf(float %x)$/& "fp-max-error"="4"/' %s > bound.ll
; RUN: fails 1 ulpc compile bound.ll -o out.o | FileCheck %s --check-prefix=SOURCE

declare float @logf(float)
declare float @sqrtf(float)
declare ptr @__errno_location()
declare i32 @fetestexcept(i32)

; CHECK: reads_errno log f32 4 ULP, strict C library (errno
; WARN: warning: {{.*}} in `reads_errno`: log stays with the C library
; SOURCE: error: bound.ll:[[@LINE+5]]: in `reads_errno`: {{.*}} errno
; IR-LABEL: @reads_errno
; IR: @logf(
; IR: @sqrtf(
define i32 @reads_errno(float %x) {
  %y = call float @logf(float %x)
  %z = call float @sqrtf(float %y)
  %place = call ptr @__errno_location()
  %errno = load i32, ptr %place
  ret i32 %errno
}

; CHECK: tests_flags sin f32 4 ULP, strict C library
define i32 @tests_flags(float %x) {
  %y = call float @llvm.sin.f32(float %x)
  %flags = call i32 @fetestexcept(i32 1)
  ret i32 %flags
}

; CHECK:      constrained exp f32 4 ULP exp.f32
; CHECK-NEXT: constrained exp f32 4 ULP, strict C library
; CHECK-NEXT: constrained exp f32 4 ULP, strict C library
define float @constrained(float %x) strictfp {
  %a = call float @llvm.experimental.constrained.exp.f32(float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
  %b = call float @llvm.experimental.constrained.exp.f32(float %a, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  %c = call float @llvm.experimental.constrained.exp.f32(float %b, metadata !"round.tonearest", metadata !"fpexcept.strict") strictfp
  ret float %c
}
