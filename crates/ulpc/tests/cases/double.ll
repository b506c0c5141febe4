; Each bound selects another f64 kernel, on every kind of target.
; RUN: ulpc compile %s -o out.o --target x86-64 --report | FileCheck %s -DARITHMETIC=.nofma
; RUN: ulpc compile %s -o out.o --target x86-64-v3 --report | FileCheck %s -DARITHMETIC=
; RUN: ulpc compile %s -o out.o --target aarch64 --report | FileCheck %s -DARITHMETIC=
; RUN: ulpc compile %s -o out.cubin --target sm_80 --report | FileCheck %s -DARITHMETIC=
; RUN: ulpc compile %s -o out.hsaco --target gfx942 --report | FileCheck %s -DARITHMETIC=

declare double @llvm.fpbuiltin.cos(double)

define double @f(double %x) {
  ; CHECK: cos f64 4 ULP cos.f64.medium[[ARITHMETIC]] {{[1-3]\.[0-9]+}} ULP sampled
  %a = call double @llvm.fpbuiltin.cos(double %x) "fp-max-error"="4.0"
  ; CHECK: cos f64 1 ULP cos.f64.high[[ARITHMETIC]] {{0\.[0-9]+}} ULP sampled
  %b = call double @llvm.fpbuiltin.cos(double %a) "fp-max-error"="1.0"
  ; CHECK: cos f64 correctly rounded cos.f64.correct[[ARITHMETIC]] {{.*}} sampled
  %c = call double @llvm.fpbuiltin.cos(double %b) "fp-max-error"="0.5"
  ; CHECK: cos f64 {{.*}}rounding up{{.*}} cos.f64.up[[ARITHMETIC]] {{.*}} sampled
  %d = call double @llvm.fpbuiltin.cos(double %c) "fp-rounding-mode"="round.upward"
  ; CHECK: cos f64 {{.*}} cos.f64.low[[ARITHMETIC]].core {{.*}} sampled
  %e = call double @llvm.fpbuiltin.cos(double %d) "fp-max-abs-error"="1e-7" "fp-domain"="-1:1"
  ret double %e
}
