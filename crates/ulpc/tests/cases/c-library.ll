; An f64 power with a 64-bit exponent stays with the C library, unless a bound was asked for.
; RUN: ulpc compile %s -o out.ll --report --report-json report.json | FileCheck %s
; RUN: FileCheck %s --check-prefix=IR --implicit-check-not=fpbuiltin < out.ll
; RUN: FileCheck %s --check-prefix=JSON < report.json
; RUN: ulpc compile %s -o out.o --max-error exp=4 --domain powi=0:1,-2:2 --denormals flush
; RUN: fails 1 ulpc compile %s -o out.o --max-error 4 | FileCheck %s --check-prefix=BOUND
; RUN: fails 1 ulpc compile %s -o out.o --reproducible | FileCheck %s --check-prefix=SAME

; JSON:      "function": "f",
; JSON-NEXT: "location": "{{.*}}c-library.ll:{{[0-9]+}}",
; JSON-NEXT: "operation": "powi",
; JSON-NEXT: "type": "f64",
; JSON:      "contract": "1 ULP",
; JSON-NEXT: "implementation": "C library",
; JSON-NEXT: "bound": null,
; JSON-NEXT: "evidence": null,
; JSON-NEXT: "reason": "the exponent has more than 32 bits"

declare double @llvm.fpbuiltin.powi.f64.i64(double, i64)
declare <2 x double> @llvm.fpbuiltin.sin.v2f64(<2 x double>)
declare half @llvm.fpbuiltin.rsqrt.f16(half)
declare void @llvm.fpbuiltin.sincos.f32(float, ptr, ptr)
declare float @llvm.fpbuiltin.fdiv.f32(float, float)
declare float @llvm.fpbuiltin.ldexp.f32.i32(float, i32)

define half @f(float %x, double %w, <2 x double> %v, half %h, i32 %n, i64 %long, ptr %p, ptr %q) {
  ; CHECK: powi f64 1 ULP C library (the exponent has more than 32 bits) none none
  ; BOUND: error: {{.*}}c-library.ll:[[@LINE+2]]: in `f`: this f64 powi takes an exponent of at most 32 bits
  ; SAME: truncate it, or use pow
  %power = call double @llvm.fpbuiltin.powi.f64.i64(double %w, i64 %long)
  %a = fptrunc double %power to float
  ; CHECK: sin 2 x f64 1 ULP sin.f64.high
  ; IR: call double @pow(
  %b = call <2 x double> @llvm.fpbuiltin.sin.v2f64(<2 x double> %v)
  store volatile <2 x double> %b, ptr %p
  ; CHECK: div f32 2.5 ULP IEEE 754 operation 0.5 ULP proved
  ; IR: fdiv float
  %c = call float @llvm.fpbuiltin.fdiv.f32(float %a, float %x) "fpbuiltin-max-error"="2.5"
  %d = call float @llvm.fpbuiltin.ldexp.f32.i32(float %c, i32 %n)
  ; CHECK:      sincos f32 1 ULP sin.f32.high
  ; CHECK-NEXT: sincos f32 1 ULP cos.f32.high
  call void @llvm.fpbuiltin.sincos.f32(float %d, ptr %p, ptr %q)
  %e = call half @llvm.fpbuiltin.rsqrt.f16(half %h)
  ret half %e
}
