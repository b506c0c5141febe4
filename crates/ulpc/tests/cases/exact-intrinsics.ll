; RUN: for cpu in x86-64 native; do
; RUN:   ulpc compile %s -o out.o --target $cpu; clang out.o -o program; ./program | FileCheck %s
; RUN: done

@format = private constant [4 x i8] c"%a\0A\00"
declare i32 @printf(ptr, ...)
declare float @llvm.fpbuiltin.fadd.mixed(half, float)
declare double @llvm.fpbuiltin.fdiv.f64(double, double)
declare float @llvm.fpbuiltin.ldexp.f32.i32(float, i32)

define void @show(double %x) {
  call i32 (ptr, ...) @printf(ptr @format, double %x)
  ret void
}

define void @run(double %fifth, float %tiny, half %h) noinline {
  ; CHECK: 0x1.4p+2
  %up = call double @llvm.fpbuiltin.fdiv.f64(double 1.0, double %fifth) "fp-rounding-mode"="round.upward"
  call void @show(double %up)
  ; CHECK-NEXT: 0x1.3ffffffffffffp+2
  %down = call double @llvm.nvvm.div.rm.d(double 1.0, double %fifth)
  call void @show(double %down)
  ; CHECK-NEXT: 0x1.999998p-3
  %narrow = call float @llvm.fptrunc.round.f32.f64(double %fifth, metadata !"round.towardzero")
  %narrow.wide = fpext float %narrow to double
  call void @show(double %narrow.wide)
  ; CHECK-NEXT: 0x1.800002p+0
  %mixed = call float @llvm.fpbuiltin.fadd.mixed(half %h, float %tiny) "fp-rounding-mode"="round.upward"
  %mixed.wide = fpext float %mixed to double
  call void @show(double %mixed.wide)
  ; CHECK-NEXT: 0x1p-149
  %scaled = call float @llvm.fpbuiltin.ldexp.f32.i32(float %tiny, i32 -200) "fp-rounding-mode"="round.upward"
  %scaled.wide = fpext float %scaled to double
  call void @show(double %scaled.wide)
  ; CHECK-NEXT: 0x1.8p+0
  %kept = call float @upward(float %tiny)
  %kept.wide = fpext float %kept to double
  call void @show(double %kept.wide)
  ret void
}

; A direction on a function reaches its plain instructions.
define float @upward(float %tiny) "fp-rounding-mode"="round.upward" {
  %y = fadd float 0x3FF7FFFFE0000000, %tiny
  ret float %y
}

define i32 @main() {
  call void @run(double 0.2, float 0x3E10000000000000, half 1.5)
  ret i32 0
}
